[sh_binary(
    name = name,
    srcs = ["nothing.sh"],
    visibility = ["//visibility:public"],
) for name in [
    "coverage_report_generator",
    "lcov_merger",
]]

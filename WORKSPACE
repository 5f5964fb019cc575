workspace(name = "osc")

# The build downloads nothing: stubs replace the repositories that Bazel itself asks for.
[local_repository(
    name = name,
    path = "bazel/offline",
) for name in [
    "bazel_skylib",
    "remote_coverage_tools",
    "rules_cc",
    "rules_java",
    "rules_python",
]]

load("//bazel:ucx.bzl", "ucx")

ucx(name = "ucx")

load("//mpi:host.bzl", "host_mpis")

host_mpis()

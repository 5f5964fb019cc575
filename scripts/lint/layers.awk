# scripts/lint/layers.awk: fails if a C or C++ file includes a header from a layer above its own,
# or one that its layer may not use.
function layer_of(path) {
    if (path ~ /^uc[mpst]\//)
        return "ucx"
    if (path == "mpi.h" || path == "osc/osc.h")
        return path
    if (match(path, /^(osc\/base|osc\/impl|tools\/oscrun)\//) ||
        match(path, /^(osc|transports|tools|mpi|examples|benchmarks|test)\//))
        return substr(path, 1, RLENGTH - 1)
    return ""
}

BEGIN {
    may_include["osc/base"] = ""
    may_include["transports"] = "osc/base ucx"
    may_include["osc/impl"] = "osc/base transports"
    may_include["osc"] = "osc/base osc/impl"
    may_include["osc/osc.h"] = "osc osc/base osc/impl"
    may_include["tools"] = "osc/osc.h osc osc/base osc/impl transports"
    may_include["tools/oscrun"] = "osc/base"
    may_include["mpi"] = "osc/osc.h mpi.h"
    may_include["examples"] = "osc/osc.h mpi.h"
    may_include["benchmarks"] = "osc/osc.h mpi.h"
}

function complain(problem) {
    printf "%s:%d: %s\n", FILENAME, FNR, problem
    failed = 1
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ {
    split($0, parts, /["<>]/)
    header = parts[2]
    from = layer_of(FILENAME)
    to = layer_of(header)
    if (header ~ /(^|\/)\.\.?\//)
        complain("include " header " by its path from the top")
    else if (from in may_include && to != "" && to != from &&
             !index(" " may_include[from] " ", " " to " "))
        complain(from " may not include " header)
}

END { exit failed }

# scripts/lint/layers.awk: fails if a C or C++ file includes a header from a layer above its own,
# or one that its layer may not use.
function layer_of(path) {
    if (path ~ /^uc[mpst]\//)
        return "ucx"
    if (path == "mpi.h" || path == "osc/osc.h")
        return path
    if (path == "osc/job.h" || path == "osc/osc.hpp" || path == "transports/ucx.h")
        return path
    if (match(path, /^osc\/impl\/[a-z]+\//) || match(path, /^(osc\/base|tools\/oscrun)\//) ||
        match(path, /^(osc|transports|tools|lib|python|fortran|mpi|examples|benchmarks|test)\//))
        return substr(path, 1, RLENGTH - 1)
    return ""
}

BEGIN {
    may_include["osc/base"] = ""
    may_include["transports/ucx.h"] = "osc/base ucx"
    may_include["transports"] = "osc/base ucx transports/ucx.h"

    # Each folder of osc/impl may include those before it. Only the engine sees the transports.
    count = split("datatype reduce settings inline core team stream sync rma window queue " \
                  "runtime diagnosis", folders)
    below = "osc/base"
    for (i = 1; i <= count; i++) {
        if (folders[i] == "inline")
            below = below " transports/ucx.h"
        if (folders[i] == "core") {
            may_include["osc"] = below
            below = below " transports"
        }
        may_include["osc/impl/" folders[i]] = below
        below = below " osc/impl/" folders[i]
    }
    may_include["osc/job.h"] = below " osc"
    may_include["osc/osc.h"] = "osc osc/job.h"
    may_include["osc/osc.hpp"] = "osc/osc.h"
    may_include["tools"] = below " osc osc/job.h osc/osc.h"
    may_include["tools/oscrun"] = "osc/base"
    may_include["lib"] = may_include["python"] = may_include["fortran"] = "osc/osc.h"
    may_include["mpi"] = "osc/osc.h mpi.h"
    may_include["examples"] = "osc/osc.h osc/osc.hpp mpi.h"
    may_include["benchmarks"] = "osc/osc.h mpi.h ucx"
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
    else if (from ~ /^osc\// && !(from in may_include))
        complain(from " has no place among the layers")
    else if (from in may_include && to != "" && to != from &&
             !index(" " may_include[from] " ", " " to " "))
        complain(from " may not include " header)
}

END { exit failed }

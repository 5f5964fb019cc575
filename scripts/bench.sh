#!/bin/bash
# ./dev bench [PART...] [--rounds N] [--out DIR]: compares osc with the installed MPIs; see --help.
# ./dev bench python compares the Python package with mpi4py and with C.
# ./dev bench overhead compares the rdma route with the bare UCX calls.
source scripts/common.sh

[[ ${1:-} != python && ${1:-} != overhead ]] || exec "benchmarks/$1/run.sh" "${@:2}"
need_packages gcc libc6-dev pkgconf libucx-dev python3 iproute2
exec python3 -B -m benchmarks.compare "$@"

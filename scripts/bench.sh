#!/bin/bash
# ./dev bench [PART...] [--rounds N] [--out DIR]: compares osc with the installed MPIs; see --help.
source scripts/common.sh

need_packages gcc libc6-dev pkgconf libucx-dev python3 iproute2
exec python3 -B -m benchmarks.compare "$@"

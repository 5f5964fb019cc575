#!/bin/bash
# examples/inside_mpi_test.sh: builds inside_mpi.c as a user would, and runs it on every route.
set -euo pipefail
source=$(readlink -f examples/inside_mpi.c)
program=$TEST_TMPDIR/inside_mpi
read -ra ucx <<<"$(pkg-config --cflags --libs ucx)"
mpicc.mpich -O2 -pthread -I"${source%/examples/*}" "$source" "${ucx[@]}" -o "$program"

run() {
    echo "$*"
    env UCX_NET_DEVICES=lo "$@" mpiexec.mpich -n 3 "$program"
}
run UCX_TLS=sm,self
run UCX_TLS=sm,self OSC_USE_MAPPING=never
run UCX_TLS=sm,self OSC_USE_MAPPING=never OSC_USE_RDMA=always
run UCX_TLS=tcp,self

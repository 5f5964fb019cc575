#!/bin/bash
# test/bridge/bridge_test.sh HOST: runs unchanged MPI programs through the bridge for that MPI.
set -euo pipefail
host=$1
export UCX_NET_DEVICES=lo HOME=$TEST_TMPDIR TMPDIR=$TEST_TMPDIR
if [[ $host == mpich ]]; then
    other=openmpi
    launcher=(mpiexec.mpich)
else
    other=mpich
    launcher=(mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none
        --mca mpi_yield_when_idle 1 --mca btl "vader,self" --mca plm_rsh_agent false)
    TMPDIR=/tmp # its sockets need a short path
fi
calls=test/bridge/calls_$host
output=$TEST_TMPDIR/output

fail() {
    cat "$output"
    echo "FAILED: $*"
    exit 1
}

# run BRIDGE [VARIABLE=VALUE...] PROGRAM
run() {
    echo "$*"
    timeout 100 "${launcher[@]}" -n 2 env "LD_PRELOAD=$PWD/mpi/libosc_$1.so" "${@:2}" >"$output" 2>&1
}

expect() {
    grep -qE "$1" "$output" || fail "no line matches: $1"
}

for route in OSC_UCX_TLS=sm,self OSC_USE_MAPPING=never OSC_UCX_TLS=tcp,self; do
    run "$host" OSC_MPI_REPORT=1 "$route" "$calls" || fail "the calls, with $route"
    expect '^osc-mpi: rank 0: [1-9][0-9]* windows, [1-9][0-9]* operations$'
done

ring=$TEST_TMPDIR/ring
"mpifort.$host" test/bridge/ring.f90 -o "$ring"
run "$host" "OSC_MPI_REPORT= Yes" "$ring" || fail "the Fortran program"
expect '^osc-mpi: rank 0: 1 windows, 3 operations$'
expect '^osc-mpi: rank 1: 1 windows, 3 operations$'
run "$host" "$ring" || fail "the Fortran program, with no report"
! grep -q osc-mpi "$output" || fail "a report that nobody asked for"

! run "$host" "$ring" overrun || fail "a put past the window's end succeeded"
expect "^osc-mpi: MPI_Put: .*outside rank [01]'s window"

! run "$other" "$calls" || fail "the other MPI's bridge was accepted"
expect "^osc-mpi: this bridge is for .*: preload libosc_$host.so$"

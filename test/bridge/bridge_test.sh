#!/bin/bash
# test/bridge/bridge_test.sh MPICC BRIDGE CALLS [OTHER_BRIDGE]: runs unchanged MPI programs through
# the bridge for the MPI behind MPICC. CALLS is this folder's C tests, built for that MPI.
set -euo pipefail
mpicc=$(type -P "$1") bridge=$(realpath -s "$2") calls=$3 other_bridge=${4:-}
export UCX_NET_DEVICES=lo HOME=$TEST_TMPDIR TMPDIR=$TEST_TMPDIR
output=$TEST_TMPDIR/output

# beside_wrapper NAME: the same MPI's mpiexec or mpifort, with any suffix that the wrapper has.
beside_wrapper() {
    local name=${mpicc##*/}
    echo "$(realpath "${mpicc%/*}")/${name/mpicc/$1}"
}

launcher=("$(beside_wrapper mpiexec)")
if [[ $bridge == *openmpi.so ]]; then
    launcher+=(--allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1
        --mca pml ob1 --mca btl "vader,self" --mca plm_rsh_agent false)
    TMPDIR=/tmp # its sockets need a short path
fi

fail() {
    cat "$output"
    echo "FAILED: $*"
    exit 1
}

launch() {
    echo "$*"
    timeout 200 "${launcher[@]}" "$@" >"$output" 2>&1
}

# run [VARIABLE=VALUE...] PROGRAM...
run() {
    launch -n 2 env "LD_PRELOAD=$bridge" OSC_MPI_REPORT=1 "$@"
}

expect() {
    grep -qE "$1" "$output" || fail "no line matches: $1"
}

expect_report() {
    expect "^osc-mpi: rank 0: $1 windows, $2 operations$"
    expect "^osc-mpi: rank 1: $1 windows, $2 operations$"
}

# build FILE [FLAG...]: sets $program.
build() {
    local compiler=("$mpicc" -I. -pthread)
    [[ $1 == *.c ]] || compiler=("$(beside_wrapper mpifort)")
    program=$TEST_TMPDIR/${1%.*}
    "${compiler[@]}" "test/bridge/programs/$1" "${@:2}" -o "$program"
}

test_calls() {
    for route in OSC_UCX_TLS=sm,self OSC_USE_MAPPING=never OSC_UCX_TLS=tcp,self; do
        run "$route" "$calls" || fail "the calls, with $route"
        expect_report '[1-9][0-9]*' '[1-9][0-9]*'
    done
}

test_fortran_kinds() {
    build kinds.f90 -fallow-argument-mismatch -w
    run "$program" || fail "the kinds of number"
    expect_report 1 6
}

test_fortran_2008() {
    if ! build ring.f90 2>"$output"; then
        expect 'created by a different version of GNU Fortran'
        echo "SKIPPED: this gfortran cannot read the MPI's module mpi_f08"
        return
    fi
    run "OSC_MPI_REPORT= Yes" "$program" || fail "the ring"
    expect_report 1 3
    run env -u OSC_MPI_REPORT "$program" || fail "the ring, with no report"
    ! grep -q osc-mpi "$output" || fail "a report that nobody asked for"
    ! run "$program" overrun || fail "a put past the window's end succeeded"
    expect "^osc-mpi: MPI_Put: .*outside rank [01]'s window"
    expect "^osc-mpi: MPI_Put: .*the ring"
}

test_tools_on_either_side() {
    build profiler.c -shared -fPIC
    local profiler=$program
    build threaded.c "$profiler"
    for preload in "$bridge" "$profiler:$bridge"; do
        run "LD_PRELOAD=$preload" "$program" || fail "a program with a profiler"
        expect_report 2 2
        expect '^profiler: 1 starts, 4 fences, 0 barriers$'
    done
}

test_any_choice_of_rma() {
    build threaded.c
    run OMPI_MCA_osc=^sm,rdma,pt2pt,ucx "$program" || fail "a host without RMA"
    expect_report 2 2
    expect '^choice: \^sm,rdma,pt2pt,ucx$'
}

test_a_rank_without_the_bridge() {
    build bystander.c
    launch -n 2 env "LD_PRELOAD=$bridge" OSC_MPI_REPORT=1 "$program" : -n 1 "$program" ||
        fail "a job with a rank that has no bridge"
    expect_report 3 3
}

test_memory_from_before_the_first_window() {
    build early.c
    run OSC_UCX_TLS=sm,self "$program" || fail "early memory is not mapped"
}

test_a_trace_has_the_calls() {
    build early.c
    run OSC_UCX_TLS=sm,self "OSC_TRACE=$program.json" "$program" || fail "a traced program"
    grep -q '"name":"osc_win_create"' "$program.json" || fail "the trace lacks the window"
}

test_races() {
    build turns.c -g -Wl,-z,now
    run OSC_CHECK_RACES=1 "$program" || fail "accesses that messages order"
    ! run OSC_CHECK_RACES=1 "$program" unordered || fail "races went unnoticed"
    expect '^osc: race: window "turns": bytes 0..4 of rank 1$'
    expect '^  rank 0: MPI_Get at turns.c:[0-9]+ in main reads them$'
    expect '^osc: race: window "turns": bytes 4..8 of rank 1$'
}

test_sessions() {
    build sessions.c
    run "$program" || fail "windows in sessions"
    grep -q 'has no sessions' "$output" || expect_report 2 2
}

test_exit() {
    build leftovers.c
    run "$program" "$program" || fail "memory that was never freed"
    ! grep -v '^osc-mpi: rank' "$output" | grep -q osc || fail "osc spoke at the exit"
}

test_no_thread_is_left() {
    build last_thread.c
    run timeout 30 "$program" || fail "a thread outlived MPI_Finalize"
}

test_the_launcher_reports_a_death() {
    build deserter.c
    ! run "$program" || fail "a job succeeded without one of its ranks"
    expect '^deserting$'
    ! grep -q MPI_Win_ "$output" || fail "the survivor's error came first"
}

# A host that is linked with UCX has its handlers anyway.
test_signals() {
    local status=(grep -E '^Sig(Cgt|Ign)' /proc/self/status) host
    host=$(ldd "$bridge" | awk '/libmpi(ch)?\.so/ { print $3 }')
    diff <(LD_PRELOAD=$host "${status[@]}") <(LD_PRELOAD=$bridge "${status[@]}") >"$output" ||
        fail "the bridge changes how signals are handled"
}

# The two-sided calls and the collectives stay the host's own.
test_exports() {
    local ours='Win_.*|R?(put|get|accumulate|get_accumulate)(_c)?|Fetch_and_op|Compare_and_swap'
    ours+='|(Alloc|Free)_mem|(Wait|Test|Request_).*|Type_create_f90_.*'
    ours+='|Init(_thread)?|Finalize|Session_.*'
    nm -D --defined-only "$bridge" | grep -oE 'P?MPI_.*' >"$output"
    expect '^PMPI_Put$'
    ! grep -viE "^P?MPI_($ours)$" "$output" || fail "the bridge takes over too much"
}

test_the_wrong_bridge() {
    [[ -n $other_bridge ]] || return 0
    ! run "LD_PRELOAD=$PWD/$other_bridge" "$calls" || fail "the other MPI's bridge was accepted"
    expect "^osc-mpi: this bridge is for .*: preload ${bridge##*/}$"
}

for test in $(compgen -A function test_); do
    "$test"
done

#!/bin/bash
# test/verbs/run.sh BIN [--quick]: runs tests over a verbs device, with osc's default settings. BIN
# is Bazel's folder of binaries. `./dev test --verbs` runs this in a machine that has such a device.
set -uo pipefail

readonly bin=$1 extent=${2:-}
export OSCRUN=$bin/tools/oscrun
passed=0 failed=0

# check NAME COMMAND...
check() {
    local output began=$SECONDS
    if output=$(timeout 600 "${@:2}" 2>&1); then
        echo "passed: $1 ($((SECONDS - began)) s)"
        ((++passed))
    else
        printf 'FAILED: %s\n%s\n' "$1" "$(tail -n 40 <<<"$output")"
        ((++failed))
    fi
}

# on_hosts HOSTS RANKS_A_HOST NAME PROGRAM [ARGUMENTS]
on_hosts() {
    check "$3, $1 hosts of $2" env RANKS_A_HOST="$2" test/verbs/oscrun.sh -n $(($1 * $2)) "${@:4}"
}

# failures RANKS_A_HOST PROGRAM: these tests start their own jobs.
failures() {
    check "$2, hosts of $1" env RANKS_A_HOST="$1" OSCRUN=test/verbs/oscrun.sh \
        "$OSCRUN" -n 1 "$bin/test/$2_bin"
}

# The routes show that the device is in use: a job without it would pass the rest too.
heat() {
    local output
    output=$(OSC_LOG=info RANKS_A_HOST=$1 test/verbs/oscrun.sh -n 4 "$bin/examples/heat" 20 2>&1) &&
        grep -q 'is rdma (on another host)' <<<"$output" && return
    echo "$output"
    return 1
}
export -f heat
export bin REAL_OSCRUN=$OSCRUN TEST_ROUTE=rdma

check "heat, 4 hosts of 1" bash -c 'heat 1'
on_hosts 2 1 card "$bin/test/verbs/card_bin"
on_hosts 2 1 outstanding "$bin/test/api/outstanding_bin"
TEST_ROUTE=tcp MODEL_SECONDS=10 on_hosts 2 2 model "$bin/test/model/model_bin"
failures 1 verbs/death
if [[ $extent != --quick ]]; then
    check "heat, 2 hosts of 2" bash -c 'heat 2'
    on_hosts 3 1 transfers "$bin/test/api/transfers_bin"
    on_hosts 3 1 atomics "$bin/test/concurrency/contention_bin"
    MODEL_SECONDS=30 on_hosts 3 1 model "$bin/test/model/model_bin"
    check pinning env RANKS_A_HOST=1 OSCRUN=test/verbs/oscrun.sh "$bin/test/limits/pinning_bin"
    failures 1 failure/deaths
    failures 2 failure/deaths
fi
echo "$passed passed, $failed failed"
((failed == 0))

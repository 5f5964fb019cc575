#!/bin/bash
# ./dev fuzz [SECONDS [TARGET...]]: fuzzes the decoders, briefly and seeded, or each for so long.
# The targets are test/fuzz/TARGET_fuzzer.c. An input that fails is kept in fuzz-findings/.
source scripts/common.sh

seconds=${1:-}
[[ $seconds =~ ^([1-9][0-9]*)?$ ]] || die "SECONDS is '$seconds': give a whole number, such as 600"
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
    for source in test/fuzz/*_fuzzer.c; do
        targets+=("$(basename "$source" _fuzzer.c)")
    done
fi
for target in "${targets[@]}"; do
    [[ -e test/fuzz/${target}_fuzzer.c ]] || die "there is no test/fuzz/${target}_fuzzer.c"
done

need_build_tools
need_packages clang libclang-rt-dev llvm
bazel build --config=fuzz --ui_event_filters=-info --show_result=0 //test/fuzz:fuzzers

limit=(-seed=1 -runs=30000)
[[ -z $seconds ]] || limit=("-max_total_time=$seconds")
# A message may announce a description of 2 GiB. Failing that allocation is quick, and a test too.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=64
export UBSAN_OPTIONS=print_stacktrace=1
make_scratch
mkdir -p fuzz-findings
for target in "${targets[@]}"; do
    fuzzer=bazel-bin/test/fuzz/${target}_fuzzer
    if ! "$fuzzer" "${limit[@]}" -max_len=1024 -len_control=20 -timeout=20 \
        -artifact_prefix="fuzz-findings/$target-" >"$scratch/log" 2>&1; then
        grep -v '^#[0-9]' "$scratch/log" | tail -n 100 >&2
        die "$target failed: to repeat that, give the input's file to $(realpath "$fuzzer")"
    fi
    say "$target: $(grep '^Done' "$scratch/log")"
done
rmdir --ignore-fail-on-non-empty fuzz-findings

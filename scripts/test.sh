#!/bin/bash
# ./dev test [--asan | --tsan | --conda-ucx | --verbs [--quick]] [BAZEL ARGUMENTS]: runs all tests, or those named.
#   --asan       under ASan and UBSan: unit tests, and each multi-rank test at one rank count
#   --tsan       under TSan: the tests tagged "threads"
#   --conda-ucx  against conda-forge's UCX instead of Debian's
#   --verbs      over soft-RoCE in an emulated machine: transfers, atomics, the model and failures
source scripts/common.sh

need_build_tools
if [[ ${1:-} == --verbs ]]; then
    bazel build //tools:oscrun //examples:heat //test/api:{outstanding,transfers}_bin \
        //test/concurrency:contention_bin //test/failure:deaths_bin //test/model:model_bin \
        //test/limits:pinning_bin //test/verbs:{card,death}_bin
    # "lo" would hide the device, and the guest has no other network.
    exec env -u UCX_NET_DEVICES SOFT_ROCE_SECONDS=3600 \
        scripts/soft-roce test/verbs/run.sh "$(bazel info bazel-bin)" "${@:2}"
fi
flags=()
targets=(//...)
for argument; do
    case $argument in
    --asan)
        flags+=(--config=asan --build_tests_only)
        flags+=("--test_tag_filters=-more_ranks,-own_engine,-peak_memory")
        ;;
    --tsan) flags+=(--config=tsan --build_tests_only --test_tag_filters=threads) ;;
    --conda-ucx)
        ucx=$(conda_prefix ucx)
        flags+=(--platform_suffix=conda "--repo_env=PKG_CONFIG_PATH=$ucx/lib/pkgconfig")
        ;;
    *)
        flags+=("$argument")
        if [[ $argument == //* || $argument == :* || -e ${argument%%[:.]*}/BUILD.bazel ]]; then
            targets=()
        fi
        ;;
    esac
done

make_scratch
events=$scratch/events.json
touch "$events"
status=0
bazel test --keep_going --build_event_json_file="$events" "${targets[@]}" "${flags[@]}" || status=$?

totals=$(awk -f scripts/test_totals.awk "$events")
if [[ $status != 0 && $totals == *", 0 failed" ]]; then
    say "Bazel ended with status $status: see its messages above"
fi
echo "$totals"
exit "$status"

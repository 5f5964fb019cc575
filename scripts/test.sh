#!/bin/bash
# ./dev test [--asan | --tsan | --conda-ucx] [BAZEL ARGUMENTS]: runs all tests, or those named.
#   --asan       under ASan and UBSan: unit tests, and each multi-rank test at one rank count
#   --tsan       under TSan: the tests tagged "threads"
#   --conda-ucx  against conda-forge's UCX instead of Debian's
source scripts/common.sh

need_build_tools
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

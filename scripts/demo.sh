#!/bin/bash
# ./dev demo [ARGUMENTS]: builds the heat solver in examples/ and runs it on 4 ranks.
source scripts/common.sh

need_build_tools
bazel build --ui_event_filters=-info --show_result=0 //tools:oscrun //examples:heat
UCX_NET_DEVICES=lo exec bazel-bin/tools/oscrun -n 4 bazel-bin/examples/heat "$@"

#!/bin/bash
# ./dev coverage [BAZEL ARGUMENTS]: the tests' line coverage of the library; fails under 90%.
source scripts/common.sh

readonly REQUIRED_PERCENT=90

need_build_tools
need_packages clang llvm libclang-rt-dev
make_scratch
# %4m merges each program's runs into at most four files.
scripts/test.sh --config=clang --platform_suffix=coverage --build_tests_only \
    --copt=-O1 --copt=-fprofile-instr-generate --copt=-fcoverage-mapping \
    --linkopt=-fprofile-instr-generate --sandbox_writable_path="$scratch" \
    --test_env=LLVM_PROFILE_FILE="$scratch/%4m.profraw" "$@"
llvm-profdata merge --failure-mode=all -o "$scratch/all.profdata" "$scratch"/*.profraw

# Bazel keeps the programs of deleted tests, so ask it which exist now.
objects=()
for label in $(bazel query --noshow_progress 'kind("cc_(binary|test)", deps(tests(//...)))'); do
    program=bazel-bin/${label#//}
    if [[ -f ${program/://} ]]; then
        objects+=(-object "${program/://}")
    fi
done

llvm-cov export -format=lcov -skip-functions -instr-profile="$scratch/all.profdata" \
    "${objects[@]:1}" | awk -F: -v required="$REQUIRED_PERCENT" -f scripts/coverage.awk

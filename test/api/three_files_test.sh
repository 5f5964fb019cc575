#!/bin/bash
# Builds a program of two C files and one C++ file as a user would, with no build system and no
# warning, and runs it on every route. Run from the top of the checkout, with oscrun as argument.
set -euo pipefail

oscrun=$1
sources=test/api/three_files
out=$(mktemp -d "${TEST_TMPDIR:-/tmp}/three_files.XXXXXX")
trap 'rm -rf "$out"' EXIT

read -ra ucx_cflags <<<"$(pkg-config --cflags ucx)"
read -ra ucx_libs <<<"$(pkg-config --libs ucx)"
flags=(-O2 -pthread "-I$PWD" -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror
    "${ucx_cflags[@]}")

cc "${flags[@]}" -std=c11 -c "$sources/main.c" -o "$out/main.o"
cc "${flags[@]}" -c "$sources/window.c" -o "$out/window.o"
c++ "${flags[@]}" -std=c++17 -c "$sources/scatter.cc" -o "$out/scatter.o"
c++ -pthread "$out"/*.o "${ucx_libs[@]}" -o "$out/program"

# Takes the number of ranks, then a command.
expect_correct() {
    local ranks=$1 output
    shift
    if ! output=$(env UCX_NET_DEVICES=lo "$@") ||
        [ "$(grep -c ': correct$' <<<"$output")" != "$ranks" ]; then
        printf 'failed: %s\n%s\n' "$*" "$output" >&2
        exit 1
    fi
}

launch=("$oscrun" -n 3 "$out/program")
expect_correct 1 "$out/program"
expect_correct 3 UCX_TLS=sm,self "${launch[@]}"
expect_correct 3 UCX_TLS=sm,self OSC_USE_MAPPING=never "${launch[@]}"
expect_correct 3 UCX_TLS=tcp,self "${launch[@]}"
expect_correct 3 UCX_TLS=sm,self OSC_USE_MAPPING=never OSC_USE_RDMA=always "${launch[@]}"

#!/bin/bash
# scripts/lint/check.sh CHECK FILE: runs one check of ./dev lint, and prints nothing if it passes.
set -uo pipefail

# Other projects' headers count as system headers, so that their warnings are not ours.
read -r -a include_flags <<<"-I. $({
    pkg-config --cflags ucx
    mpicc.mpich -show
} | grep -oE '(^| )-I[^ ]+' | sed 's/-I/-isystem /' | xargs)"

check_format() {
    clang-format --dry-run --Werror "$1"
}

check_layers() {
    awk -f scripts/lint/layers.awk "$1"
}

# compiles FILE COMPILER...
compiles() {
    local compiler command
    for compiler in "${@:2}"; do
        read -r -a command <<<"$compiler"
        # ISO C forbids an empty file, which a header of macros alone would be.
        printf '#include "%s"\nextern int not_empty;\n' "$1" |
            "${command[@]}" -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror \
                "${include_flags[@]}" -fsyntax-only - || {
            echo "with $compiler"
            return 1
        }
    done
}

# A header includes all that it needs.
check_standalone() {
    compiles "$1" 'gcc -xc -std=c11'
}

# FILE includes the library's headers.
check_warnings() {
    compiles "$1" 'gcc -xc -std=c11' 'clang -xc -std=c11' \
        'g++ -xc++ -std=c++17' 'clang++ -xc++ -std=c++17'
}

# tidy FILE HEADERS ANALYSER_OPTION...: reports on FILE and the headers that match HEADERS.
tidy() {
    local file=$1 headers=$2 standard=c++17 option options=()
    [[ $file == *.c ]] && standard=c11
    for option in "${@:3}"; do
        options+=(-Xclang "$option")
    done
    clang-tidy --quiet --config-file=.clang-tidy --header-filter="$headers" "$file" -- \
        -std="$standard" -pthread "${include_flags[@]}" "${options[@]}"
}

# Shallow mode follows only calls to small functions, which keeps the analyser out of the library.
check_tidy() {
    tidy "$1" '^(\./)?(benchmarks|examples|mpi|test|tools)/' -analyzer-config mode=shallow
}

# FILE includes the library's headers, whose functions are all analysed here, once.
check_tidy_library() {
    tidy "$1" '^(\./)?(osc|transports)/' -analyzer-opt-analyze-headers \
        -analyzer-config max-nodes=40000
}

check_shell() {
    shellcheck --external-sources "$1"
}

check_python() {
    ruff check --quiet --no-cache "$1" && mypy --strict --explicit-package-bases --cache-dir=/dev/null "$1"
}

if ! output=$("check_$1" "$2" 2>&1); then
    printf '== %s: %s\n%s\n' "$1" "$2" "$output"
    exit 1
fi

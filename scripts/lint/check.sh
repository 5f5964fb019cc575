#!/bin/bash
# scripts/lint/check.sh CHECK FILE: runs one check of ./dev lint, and prints nothing if it passes.
set -uo pipefail

# Other projects' headers count as system headers, so that their warnings are not ours.
read -r -a include_flags <<<"-I. $({
    pkg-config --cflags ucx
    mpicc.mpich -show
    /usr/bin/python3-config --includes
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
    compiles "$1" 'gcc -xc -std=c11' 'clang -xc -std=c11' 'clang -xc -std=c11 -D_GNU_SOURCE' \
        'g++ -xc++ -std=c++17' 'clang++ -xc++ -std=c++17' \
        'g++ -xc++ -std=c++20' 'g++ -xc++ -std=c++23' 'clang++ -xc++ -std=c++2b'
}

# tidy FILE HEADERS ANALYSER_OPTION...: reports on FILE and the headers that match HEADERS.
tidy() {
    local file=$1 headers=$2 standard=c++20 option options=()
    [[ $file == *.c ]] && standard=c11
    [[ $file != python/* && $file != fortran/* ]] || options=(-DOSC_LINKED)
    # For ISO_Fortran_binding.h. Elsewhere, clang would take gcc's stdatomic.h from there too.
    [[ $file != fortran/* ]] || options+=(-idirafter "$(gfortran -print-file-name=include)")
    for option in "${@:3}"; do
        options+=(-Xclang "$option")
    done
    clang-tidy --quiet --config-file=.clang-tidy --header-filter="$headers" "$file" -- \
        -std="$standard" -pthread -Werror=implicit-function-declaration \
        "${include_flags[@]}" "${options[@]}"
}

# Shallow mode follows only calls to small functions, which keeps the analyser out of the library.
check_tidy() {
    tidy "$1" '^(\./)?((benchmarks|examples|fortran|mpi|python|test|tools)/|osc/osc.hpp)' \
        -analyzer-config mode=shallow
}

# FILE includes the library's headers, whose functions are all analysed here, once.
check_tidy_library() {
    tidy "$1" '^(\./)?(osc|transports)/' -analyzer-opt-analyze-headers \
        -analyzer-config max-nodes=40000
}

check_shell() {
    shellcheck --external-sources "$1"
}

# The compiler is the linter, with optimisation for the warnings that need it.
check_fortran() {
    local modules status=0 flags=(-std=f2018 -O1 -Wall -Wextra -Wpedantic -Wimplicit-interface -Werror)
    modules=$(mktemp -d)
    gfortran -I. -J"$modules" -fsyntax-only fortran/osc.F90 &&
        gfortran "${flags[@]}" -I. -J"$modules" -c "$1" -o /dev/null || status=1
    rm -r "$modules"
    return "$status"
}

# FILE may be several, one to a line.
check_python() {
    local files
    mapfile -t files <<<"$1"
    ruff check --quiet --no-cache "${files[@]}" &&
        MYPYPATH=python:test/python mypy --strict --explicit-package-bases --cache-dir=/dev/null \
            "${files[@]}"
}

if ! output=$("check_$1" "$2" 2>&1); then
    printf '== %s: %s\n%s\n' "$1" "$2" "$output"
    exit 1
fi

#!/bin/bash
# ./dev lint [FILES]: checks format, warnings, layering and static analysis, of all files or those.
source scripts/common.sh

# UCX's headers, and MPICH's for the files that use MPI.
need_packages git gcc g++ pkgconf libucx-dev libmpich-dev mpich \
    clang clang-format clang-tidy libclang-rt-dev shellcheck mypy \
    gfortran python3-dev python3-numpy python3-setuptools python3-typeshed

files=("$@")
for file in "${files[@]}"; do
    [[ -e $file ]] || die "no such file: $file (paths start at the top of the checkout)"
done
if (($# == 0)); then
    mapfile -d '' files < <(git ls-files -z --cached --others --exclude-standard)
    ((${#files[@]} > 0)) || die "git lists no files here: name the files to check"
fi

# Pairs of a check in scripts/lint/check.sh and a file.
jobs=()
python=()
numpy_python=()
library_headers=()

plan() {
    local file=$1
    case $file in
    *.c | *.cc | *.cpp | *.h | *.hpp) jobs+=(format "$file" layers "$file") ;;&
    osc/*.h | transports/*.h)
        jobs+=(standalone "$file")
        library_headers+=("$file")
        ;;
    *.c | *.cc | *.cpp) jobs+=(tidy "$file") ;;
    *.h | *.hpp) ;; # checked with the files that include it
    test/bridge/*.f90) ;; # built by an MPI's own wrapper
    *.[fF]90) jobs+=(fortran "$file") ;;
    python/*.py | python/*.pyi | */python/*.py | examples/*.py) numpy_python+=("$file") ;;
    *.py) python+=("$file") ;;
    *.sh) jobs+=(shell "$file") ;;
    *)
        case $(head -c 64 "$file" | tr -d '\0' | head -n 1) in
        '#!'*python*) python+=("$file") ;;
        '#!'*sh) jobs+=(shell "$file") ;;
        esac
        ;;
    esac
}

while IFS= read -r -d '' file; do
    plan "$(realpath --no-symlinks --relative-to=. "$file")"
done < <(find "${files[@]}" -type f -print0 2>/dev/null)

make_scratch
if ((${#library_headers[@]} > 0)); then
    # The slowest job goes first.
    printf '#include "%s"\n' "${library_headers[@]}" >"$scratch/library.c"
    jobs=(tidy_library "$scratch/library.c" warnings "$scratch/library.c" "${jobs[@]}")
fi
if ((${#python[@]} + ${#numpy_python[@]} > 0)) && ! command -v ruff >/dev/null; then
    PATH=$PATH:$(conda_prefix ruff)/bin
fi
for file in "${python[@]}"; do
    jobs+=(python "$file")
done
# In one job, since reading NumPy's types takes most of its time.
((${#numpy_python[@]} == 0)) || jobs+=(python "$(printf '%s\n' "${numpy_python[@]}")")
((${#jobs[@]} > 0)) || die "none of those files is C, C++, Fortran, shell or Python"

printf '%s\0' "${jobs[@]}" | xargs -0 -n 2 -P "$(nproc)" scripts/lint/check.sh || die "lint failed"
say "lint passed $((${#jobs[@]} / 2)) checks"

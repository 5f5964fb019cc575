#!/bin/bash
# ./dev install PREFIX: installs the header, oscrun, osc_info, osc.pc and the CMake package.
# CC and CFLAGS choose how the two programs are compiled, and PKG_CONFIG_PATH with which UCX.
source scripts/common.sh

[[ $# == 1 && $1 == [^-]* ]] || die "give one folder, as in: ./dev install ~/.local"
prefix=$(from_caller "$1")
{ mkdir -p "$prefix" && [[ -w $prefix ]]; } || die "cannot write to $prefix"
read -r -a compile <<<"${CC:-cc} -std=c11 -pthread ${CFLAGS:--O1}"
{ command -v "${compile[0]}" && pkg-config --exists ucx; } >/dev/null 2>&1 ||
    need_packages gcc libc6-dev pkgconf libucx-dev
read -r -a ucx <<<"$(pkg-config --cflags --libs ucx)"
# A UCX from outside the linker's own folders must be found at run time too.
[[ ${ucx[*]} != *-L* ]] || ucx+=("-Wl,-rpath,$(pkg-config --variable=libdir ucx)")

# All is built first, so that a failure leaves the prefix as it was.
make_scratch
mkdir -p "$scratch"/{bin,include/osc,lib/pkgconfig,lib/cmake/osc,share/doc/osc}
awk -f tools/amalgamate.awk >"$scratch/include/osc/osc.h"
"${compile[@]}" -I. tools/oscrun/*.c -o "$scratch/bin/oscrun"
"${compile[@]}" -I"$scratch/include" tools/osc_info.c "${ucx[@]}" -ldl -o "$scratch/bin/osc_info"
for template in pkgconfig/osc.pc cmake/osc/oscConfigVersion.cmake; do
    sed "s/@VERSION@/$(osc_version)/" "cmake/${template##*/}.in" >"$scratch/lib/$template"
done
cp cmake/*.cmake "$scratch/lib/cmake/osc"
cp LICENSE "$scratch/share/doc/osc"

while IFS= read -r file; do
    mode=644
    [[ $file != bin/* ]] || mode=755
    install -D -m "$mode" "$scratch/$file" "$prefix/$file"
done < <(find "$scratch" -type f -printf '%P\n')
say "installed osc $(osc_version) in $prefix; to use it:"
printf '  export PATH=%q:$%s PKG_CONFIG_PATH=%q:$%s\n' \
    "$prefix/bin" PATH "$prefix/lib/pkgconfig" PKG_CONFIG_PATH >&2

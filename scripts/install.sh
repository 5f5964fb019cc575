#!/bin/bash
# ./dev install PREFIX: installs the headers, libosc, the Fortran module, oscrun and osc_info.
# CC, CFLAGS, FC and FFLAGS choose how they are compiled, and PKG_CONFIG_PATH with which UCX.
source scripts/common.sh

[[ $# == 1 && $1 == [^-]* ]] || die "give one folder, as in: ./dev install ~/.local"
prefix=$(from_caller "$1")
{ mkdir -p "$prefix" && [[ -w $prefix ]]; } || die "cannot write to $prefix"
read -r -a compile <<<"${CC:-cc} -std=c11 -pthread ${CFLAGS:--O2}"
{ command -v "${compile[0]}" && pkg-config --exists ucx; } >/dev/null 2>&1 ||
    need_packages gcc libc6-dev pkgconf libucx-dev
read -r -a ucx_cflags <<<"$(pkg-config --cflags ucx)"
read -r -a ucx <<<"$(pkg-config --cflags --libs ucx)"
# A UCX from outside the linker's own folders must be found at run time too.
[[ ${ucx[*]} != *-L* ]] || ucx+=("-Wl,-rpath,$(pkg-config --variable=libdir ucx)")
read -r -a fortran <<<"${FC:-gfortran} ${FFLAGS:--O2}"
version=$(osc_version)

build_programs() {
    "${compile[@]}" -I. tools/oscrun/*.c -o "$tree/bin/oscrun"
    "${compile[@]}" -I. tools/osc_info.c "${ucx[@]}" -ldl -o "$tree/bin/osc_info"
}

build_library() {
    local soname=libosc.so.${version%%.*}
    "${compile[@]}" -I. "${ucx_cflags[@]}" -fPIC -fno-semantic-interposition -c lib/osc.c \
        -o "$scratch/osc.o"
    ar rcs "$tree/lib/libosc.a" "$scratch/osc.o"
    "${compile[@]}" -shared "-Wl,-soname,$soname" "$scratch/osc.o" "${ucx[@]}" -ldl \
        -o "$tree/lib/libosc.so.$version"
    ln -s "libosc.so.$version" "$tree/lib/$soname"
    ln -s "$soname" "$tree/lib/libosc.so"
}

# The Fortran compiler builds the C half too, since ISO_Fortran_binding.h is its own.
build_fortran() (
    mkdir -p "$tree/lib/osc/fortran" "$scratch/fortran"
    checkout=$PWD
    cd "$scratch/fortran"
    "${fortran[@]}" -fPIC -pthread -I"$checkout" -DOSC_LINKED "${ucx_cflags[@]}" -c "$checkout"/fortran/*.c
    "${fortran[@]}" -fPIC -I"$checkout" -c "$checkout/fortran/osc.F90"
    cp osc.mod "$tree/lib/osc/fortran"
    ar rcs "$tree/lib/libosc_fortran.a" ./*.o
)

# All is built first, so that a failure leaves the prefix as it was.
make_scratch
tree=$scratch/tree
mkdir -p "$tree"/{bin,include/osc,lib/pkgconfig,lib/cmake/osc,share/doc/osc}
awk -f tools/amalgamate.awk >"$tree/include/osc/osc.h"
cp osc/osc.hpp "$tree/include/osc"
build_library &
library=$!
build_programs
templates=(pkgconfig/osc.pc pkgconfig/osc-linked.pc cmake/osc/oscConfigVersion.cmake)
if command -v "${fortran[0]}" >/dev/null; then
    build_fortran
    templates+=(pkgconfig/osc-fortran.pc)
else
    say "leaving out the Fortran module, as there is no ${fortran[0]}"
fi
wait "$library"
for template in "${templates[@]}"; do
    sed "s/@VERSION@/$version/" "cmake/${template##*/}.in" >"$tree/lib/$template"
done
cp cmake/osc{Config,Library}.cmake "$tree/lib/cmake/osc"
cp LICENSE "$tree/share/doc/osc"

while IFS= read -r file; do
    mode=644
    [[ $file != bin/* ]] || mode=755
    install -D -m "$mode" "$tree/$file" "$prefix/$file"
done < <(find "$tree" -type f -printf '%P\n')
find "$tree/lib" -type l -exec cp --no-dereference --remove-destination -t "$prefix/lib" {} +
say "installed osc $version in $prefix; to use it:"
printf '  export PATH=%q:$%s PKG_CONFIG_PATH=%q:$%s\n' \
    "$prefix/bin" PATH "$prefix/lib/pkgconfig" PKG_CONFIG_PATH >&2

#!/bin/bash
# ./dev bridge PREFIX | --test: builds the MPI bridges into PREFIX/lib, or runs their tests.
source scripts/common.sh

[[ $# == 1 && -n $1 && ($1 == --test || $1 != -*) ]] ||
    die "usage: ./dev bridge PREFIX, or ./dev bridge --test"
need_build_tools
need_packages mpich libmpich-dev openmpi-bin libopenmpi-dev

if [[ $1 == --test ]]; then
    need_packages gfortran
    exec scripts/test.sh //test/bridge
fi

# ./dev has moved to the top of the checkout, and a relative prefix starts where the user is.
[[ $1 == /* ]] && lib=$1/lib || lib=${OLDPWD:-$PWD}/$1/lib
mkdir -p "$lib" || die "cannot make $lib"
bazel build //mpi:libosc_mpich.so //mpi:libosc_openmpi.so
install -m 755 bazel-bin/mpi/libosc_{mpich,openmpi}.so "$lib"
say "installed libosc_mpich.so and libosc_openmpi.so in $lib"

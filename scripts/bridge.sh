#!/bin/bash
# ./dev bridge PREFIX|--test [--mpicc PATH | --conda NAME]: installs the MPI bridge, or tests it.
#   PREFIX   the bridges go into PREFIX/lib
#   --mpicc  for the MPI behind that compiler wrapper, instead of Debian's two
#   --conda  for conda-forge's mpich or openmpi
source scripts/common.sh

usage() {
    die "usage: ./dev bridge PREFIX|--test [--mpicc PATH | --conda mpich|openmpi]"
}

# Sets $mpicc to the absolute path of a wrapper that is given by its name or its path.
choose_wrapper() {
    if [[ $1 == */* ]]; then
        # Open MPI's wrappers are links to one program, which looks at the name that it is run by.
        mpicc=$(from_caller "$(dirname -- "$1")")/$(basename -- "$1")
    else
        mpicc=$(type -P -- "$1") || die "no compiler wrapper named '$1' is on PATH"
    fi
    [[ -f $mpicc && -x $mpicc ]] || die "$mpicc is not a program"
}

# Its wrappers expect conda's compilers, and MPICH's leave out the run path.
choose_conda() {
    [[ $1 == mpich || $1 == openmpi ]] || usage
    need_packages gfortran
    local prefix
    prefix=$(conda_prefix "$1")
    mpicc=$prefix/bin/mpicc
    export MPICH_CC=gcc OMPI_CC=gcc MPICH_FC=gfortran OMPI_FC=gfortran LD_RUN_PATH=$prefix/lib
}

# Sets $bridge.
build_for_wrapper() {
    command -v cmake >/dev/null || need_packages cmake
    need_packages gcc make pkgconf libucx-dev
    cmake -S . -B "$scratch/build" "-DOSC_MPICC=$mpicc" >"$scratch/log" 2>&1 ||
        die "cannot build a bridge with $mpicc:"$'\n'"$(grep -v '^-- ' "$scratch/log")"
    cmake --build "$scratch/build" --target osc_bridge --parallel "$(nproc)" >/dev/null
    bridge=$(echo "$scratch"/build/libosc_*.so)
}

test_for_wrapper() {
    "$mpicc" -std=c11 -pthread -I. test/bridge/*.c test/harness/*.c -lm -o "$scratch/calls"
    TEST_TMPDIR=$scratch test/bridge/bridge_test.sh "$mpicc" "$bridge" "$scratch/calls"
    say "the bridge for $mpicc passed"
}

goal='' option='' value='' mpicc=''
while (($# > 0)); do
    case $1 in
    --mpicc=* | --conda=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --mpicc | --conda)
        [[ $# -ge 2 && -z $option ]] || usage
        option=$1 value=$2
        shift
        ;;
    *)
        [[ -z $goal && ($1 == --test || $1 != -*) ]] || usage
        goal=$1
        ;;
    esac
    shift
done
[[ -n $goal ]] || usage

case $option in
--mpicc) choose_wrapper "$value" ;;
--conda) choose_conda "$value" ;;
*)
    need_build_tools
    need_packages mpich libmpich-dev openmpi-bin libopenmpi-dev
    ;;
esac

if [[ $goal == --test && -z $mpicc ]]; then
    need_packages gfortran
    exec scripts/test.sh //test/bridge
fi

make_scratch
if [[ $goal == --test ]]; then
    build_for_wrapper
    test_for_wrapper
    exit
fi

lib=$(from_caller "$goal")/lib
mkdir -p "$lib" || die "cannot make $lib"
if [[ -n $mpicc ]]; then
    build_for_wrapper
    bridges=("$bridge")
else
    bazel build //mpi:libosc_mpich.so //mpi:libosc_openmpi.so
    bridges=(bazel-bin/mpi/libosc_{mpich,openmpi}.so)
fi
install -m 755 "${bridges[@]}" "$lib"
say "installed ${bridges[*]##*/} in $lib"

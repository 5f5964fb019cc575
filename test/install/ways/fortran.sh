# shellcheck shell=bash
# test/install/ways/fortran.sh: the installed Fortran module: its tests, and its example.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

read -r -a flags <<<"-O2 $(pkg-config --cflags --libs osc-fortran)"
for program in test/fortran/module_test test/fortran/careless examples/halo; do
    gfortran "$CHECKOUT/$program.f90" "${flags[@]}" -o "${program##*/}"
done

./module_test
for transport in sm tcp; do
    export UCX_TLS=$transport,self
    "$OSCRUN" -n 3 ./module_test
    expect_output 0 "$OSCRUN" -n 4 ./halo <<<"^0 cells are wrong on 4 ranks"
done
expect_output 1 "$OSCRUN" -n 3 ./careless <<<"osc_put: the data and the window differ in type"

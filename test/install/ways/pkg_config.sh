# shellcheck shell=bash
# test/install/ways/pkg_config.sh: the installed header, in C and in C++, with the flags of osc.pc.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

[[ $(find "$INSTALLED/include" -type f ! -name osc.hpp) == "$INSTALLED/include/osc/osc.h" ]] || die "not one header"
expect_output 0 pkg-config --modversion osc <<<"^$VERSION$"
read -r -a flags <<<"$WARNINGS $(pkg-config --cflags --libs osc)"

printf '#include <osc/osc.h>\nOSC_VERSION_MAJOR.OSC_VERSION_MINOR.OSC_VERSION_PATCH\n' >version.c
[[ $(cc -E -P version.c "${flags[@]}" | tail -n 1 | tr -d ' ') == "$VERSION" ]] ||
    die "the numbers in osc/version.h disagree with its string"

cc -std=c11 first_put.c "${flags[@]}" -o first_put
expect_first_put "$INSTALLED/bin/oscrun" ./first_put
c++ -std=c++20 -DOSC_MEMCHECK -fsanitize=address histogram.cc "${flags[@]}" -o histogram
"$INSTALLED/bin/oscrun" -n 3 ./histogram

expect_output 0 env UCX_TLS=sm,self OSC_LOG=info OSC_TIMEOT=5 "$INSTALLED/bin/oscrun" -n 3 ./first_put <<'END'
^osc: rank 0: window 1: the route to ranks 1..2 is mapped (same host
^osc: OSC_TIMEOT is not a setting; did you mean OSC_TIMEOUT?$
END

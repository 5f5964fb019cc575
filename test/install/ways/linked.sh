# shellcheck shell=bash
# test/install/ways/linked.sh: libosc, shared and static, and its refusal of other versions.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

read -r -a cflags <<<"$WARNINGS $(pkg-config --cflags osc-linked)"
read -r -a libs <<<"$(pkg-config --libs osc-linked)"
read -r -a ucx <<<"$(pkg-config --libs osc)"
library=$INSTALLED/lib/libosc.so

# It exports the functions of the header whose names are public, and only two others.
cc "${cflags[@]}" -aux-info declared -fsyntax-only first_put.c
sed -En 's/^[^(]*[ *](osc_[a-z][a-z0-9_]*) \(.*/\1/p' declared | sort -u >public
grep -qx osc_put public || die "found no public calls"
nm -D --defined-only -j "$library" | grep -Ev '^osc__(init_linked|libosc_version_.*)$' | sort |
    diff public - || die "libosc does not export exactly the public calls: declare them OSC__API"
expect_output 0 readelf -d "$library" <<<"soname: \[libosc.so.${VERSION%%.*}\]"

# A program that knows nothing of the header, as in another language.
cc "$CHECKOUT/test/library/foreign.c" "${libs[@]}" -o foreign
"$OSCRUN" -n 3 ./foreign

cp "$CHECKOUT"/test/api/three_files/* .
sed -i 's|test/api/three_files/||' ./*.c ./*.cc
cc "${cflags[@]}" -O2 -c main.c window.c
c++ "${cflags[@]}" -O2 -c scatter.cc
! nm main.o | grep ucp_init || die "main.c has compiled the engine"
c++ main.o window.o scatter.o "${libs[@]}" -o shared
c++ main.o window.o scatter.o "$INSTALLED/lib/libosc.a" "${ucx[@]}" -o static
for program in shared static; do
    expect_output 0 "$OSCRUN" -n 3 "./$program" <<<": correct$"
done

c++ -std=c++20 "${cflags[@]}" histogram.cc "${libs[@]}" -o histogram
"$OSCRUN" -n 4 ./histogram

# other_header EDIT: compiles first_put.c with a header that sed has changed so.
other_header() {
    mkdir -p other/osc
    sed -E "$1" "$INSTALLED/include/osc/osc.h" >other/osc/osc.h
    cc -Iother "${cflags[@]}" first_put.c "${libs[@]}" -o stale
}
other_header 's/(define OSC_VERSION_STRING ).*/\1"0.0.9"/'
expect_output 1 "$OSCRUN" -n 2 ./stale <<<"header of osc 0.0.9, but libosc is $VERSION"
other_header 's/^struct osc_team \{/& long added;/'
expect_output 1 ./stale <<<"libosc is another commit of $VERSION"
! other_header 's/(define OSC_VERSION_MINOR ).*/\1 99/' 2>refusal || die "another version links"
grep -q "undefined reference to .osc__libosc_version_${VERSION%%.*}_99" refusal

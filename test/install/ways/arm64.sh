# shellcheck shell=bash
# test/install/ways/arm64.sh: the header cross-compiles, and the datatype tests pass under QEMU.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

if [[ $(uname -m) == aarch64 ]]; then
    say "this machine is arm64, so the other tests cover it"
    exit
fi
need_packages gcc-aarch64-linux-gnu g++-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

# UCX's headers are the same for every processor. There is no library to link with.
read -r -a flags <<<"$WARNINGS -pthread $(pkg-config --cflags ucx)"
aarch64-linux-gnu-gcc -std=c11 "${flags[@]}" -I"$INSTALLED/include" -c first_put.c
aarch64-linux-gnu-g++ -std=c++20 "${flags[@]}" -I"$INSTALLED/include" -c histogram.cc

aarch64-linux-gnu-gcc -std=c11 "${flags[@]}" -I"$CHECKOUT" -static \
    "$CHECKOUT"/test/{harness,datatype}/*.c -lm -o datatype_test
qemu-aarch64 ./datatype_test

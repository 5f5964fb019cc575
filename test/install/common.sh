# shellcheck shell=bash
# test/install/common.sh: what the ways share. Each starts in an empty folder, with osc's package in
# $INSTALLED and a git repository of its source in $REPOSITORY.
# shellcheck source=scripts/common.sh
source "$CHECKOUT/scripts/common.sh"

export WARNINGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror"
VERSION=$(cd "$CHECKOUT" && osc_version)
COMMIT=$(git -C "$REPOSITORY" rev-parse HEAD)
export VERSION COMMIT OSCRUN=$INSTALLED/bin/oscrun
export PKG_CONFIG_PATH=$INSTALLED/lib/pkgconfig:${PKG_CONFIG_PATH:-}
cp "$CHECKOUT"/examples/{first_put.c,histogram.cc,halo.f90} .

# expect_output STATUS COMMAND...: the output must match each pattern on standard input.
expect_output() {
    local output pattern status=0
    output=$(timeout 60 "${@:2}" 2>&1 </dev/null) || status=$?
    [[ $status == "$1" ]] || die "status $status, not $1, from ${*:2}: $output"
    while IFS= read -r pattern; do
        grep -q -e "$pattern" <<<"$output" || die "no '$pattern' from ${*:2}: $output"
    done
}

# expect_first_put OSCRUN PROGRAM
expect_first_put() {
    expect_output 0 "$1" -n 3 "$2" <<<"^rank 0 of 3 heard from rank 2$"
}

# Bazel's own dependencies are stubs, so that nothing is downloaded.
write_bazel_project() {
    cp -r "$CHECKOUT/bazel/offline" .
    cat >BUILD <<'END'
cc_binary(name = "first_put", srcs = ["first_put.c"], deps = ["@osc//:osc"])
cc_binary(name = "linked", srcs = ["first_put.c"], deps = ["@osc//:osc_linked"])
END
}

# expect_bazel_project BAZEL_COMMAND...
expect_bazel_project() {
    "$@" //:first_put //:linked @osc//tools:oscrun
    expect_first_put bazel-bin/external/osc*/tools/oscrun bazel-bin/linked
    expect_first_put bazel-bin/external/osc*/tools/oscrun bazel-bin/first_put
}

# expect_cmake_project CMAKE_ARGUMENT...: adds programs to CMakeLists.txt, which has osc's targets.
expect_cmake_project() {
    cat >>CMakeLists.txt <<'END'
add_executable(first_put first_put.c)
target_link_libraries(first_put PRIVATE osc::osc)
add_executable(histogram histogram.cc)
target_link_libraries(histogram PRIVATE osc::linked_static)
target_compile_features(histogram PRIVATE cxx_std_20)
add_executable(halo halo.f90)
target_link_libraries(halo PRIVATE osc::fortran)
add_executable(linked first_put.c)
target_link_libraries(linked PRIVATE osc::linked)
file(GENERATE OUTPUT oscrun_path CONTENT $<TARGET_FILE:osc::oscrun>)
END
    cmake -B build "$@"
    cmake --build build --parallel 2
    expect_first_put "$(<build/oscrun_path)" build/first_put
    for program in histogram halo linked; do
        "$(<build/oscrun_path)" -n 4 "build/$program"
    done
}

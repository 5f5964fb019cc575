# shellcheck shell=bash
# test/install/ways/fetch_content.sh: a CMake project fetches the source by a git URL.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.14)
project(app C CXX Fortran)
include(FetchContent)
FetchContent_Declare(osc GIT_REPOSITORY file://$REPOSITORY GIT_TAG $COMMIT)
FetchContent_MakeAvailable(osc)
END
expect_cmake_project -DCMAKE_BUILD_TYPE=Debug

# shellcheck shell=bash
# test/install/ways/find_package.sh: a CMake project finds the installed package.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.14)
project(app C CXX Fortran)
find_package(osc 1000 QUIET)
if(osc_FOUND)
  message(FATAL_ERROR "osc passes for a later version")
endif()
find_package(osc $VERSION REQUIRED)
END
expect_cmake_project "-DCMAKE_PREFIX_PATH=$INSTALLED"

# For FetchContent and add_subdirectory: gives osc::osc, and the programs osc::oscrun and
# osc::osc_info. osc's own tests build with Bazel, and `./dev install` installs it.
cmake_minimum_required(VERSION 3.14...3.25)

file(STRINGS osc/version.h version REGEX "define OSC_VERSION_STRING")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(osc VERSION ${version} LANGUAGES C)

include(cmake/oscLibrary.cmake)
osc_add_library("${PROJECT_SOURCE_DIR}")
if(NOT TARGET osc::osc)
  message(FATAL_ERROR "${osc_NOT_FOUND_MESSAGE}")
endif()

file(GLOB oscrun_sources CONFIGURE_DEPENDS tools/oscrun/*.c)
add_executable(oscrun ${oscrun_sources})
target_include_directories(oscrun PRIVATE "${PROJECT_SOURCE_DIR}")
add_executable(osc::oscrun ALIAS oscrun)

# It compiles the whole engine, so it is built only on request.
add_executable(osc_info EXCLUDE_FROM_ALL tools/osc_info.c)
target_link_libraries(osc_info PRIVATE osc::osc)
add_executable(osc::osc_info ALIAS osc_info)

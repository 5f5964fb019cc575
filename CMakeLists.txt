# For FetchContent and add_subdirectory: gives osc::osc, osc::linked, osc::linked_static, in a
# Fortran project osc::fortran, and the programs osc::oscrun and osc::osc_info.
# osc's own tests build with Bazel, and `./dev install` installs it.
cmake_minimum_required(VERSION 3.14...3.25)

file(STRINGS osc/version.h version REGEX "define OSC_VERSION_STRING")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(osc VERSION ${version} LANGUAGES C)

include(cmake/oscBridge.cmake)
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

# These too are built only when something uses them, from one compilation of the engine.
add_library(osc_engine OBJECT EXCLUDE_FROM_ALL lib/osc.c)
set_property(TARGET osc_engine PROPERTY POSITION_INDEPENDENT_CODE ON)
target_compile_options(osc_engine PRIVATE -fno-semantic-interposition)
target_link_libraries(osc_engine PRIVATE osc::osc)
add_library(osc_linked SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:osc_engine>)
add_library(osc_linked_static STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:osc_engine>)
foreach(kind linked linked_static)
  set_target_properties(osc_${kind} PROPERTIES
                        OUTPUT_NAME osc VERSION ${version} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_compile_definitions(osc_${kind} INTERFACE OSC_LINKED)
  target_link_libraries(osc_${kind} PUBLIC osc::osc)
  add_library(osc::${kind} ALIAS osc_${kind})
endforeach()

if(CMAKE_Fortran_COMPILER_LOADED)
  file(GLOB fortran_sources CONFIGURE_DEPENDS fortran/*.c fortran/*.F90)
  add_library(osc_fortran STATIC EXCLUDE_FROM_ALL ${fortran_sources})
  set_target_properties(osc_fortran PROPERTIES
                        POSITION_INDEPENDENT_CODE ON
                        Fortran_MODULE_DIRECTORY "${PROJECT_BINARY_DIR}/fortran")
  target_include_directories(osc_fortran INTERFACE "${PROJECT_BINARY_DIR}/fortran")
  # ISO_Fortran_binding.h is the Fortran compiler's.
  list(GET CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES 0 fortran_home)
  target_compile_options(osc_fortran PRIVATE "$<$<COMPILE_LANGUAGE:C>:-idirafter${fortran_home}/include>")
  target_link_libraries(osc_fortran PRIVATE osc::linked)
  add_library(osc::fortran ALIAS osc_fortran)
endif()

# For find_package(osc): gives the same targets as the source's CMakeLists.txt.
if(TARGET osc::osc)
  return()
endif()

function(osc_import_library target kind file needs)
  add_library(${target} ${kind} IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES
                        IMPORTED_LOCATION "${file}" INTERFACE_LINK_LIBRARIES "${needs}")
endfunction()

get_filename_component(_osc_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/oscLibrary.cmake")
osc_add_library("${_osc_prefix}/include")
if(TARGET osc::osc)
  foreach(_osc_program oscrun osc_info)
    add_executable(osc::${_osc_program} IMPORTED GLOBAL)
    set_property(TARGET osc::${_osc_program}
                 PROPERTY IMPORTED_LOCATION "${_osc_prefix}/bin/${_osc_program}")
  endforeach()
  osc_import_library(osc::linked SHARED "${_osc_prefix}/lib/libosc.so" osc::osc)
  osc_import_library(osc::linked_static STATIC "${_osc_prefix}/lib/libosc.a" osc::osc)
  set_property(TARGET osc::linked osc::linked_static
               PROPERTY INTERFACE_COMPILE_DEFINITIONS OSC_LINKED)
  if(EXISTS "${_osc_prefix}/lib/libosc_fortran.a")
    osc_import_library(osc::fortran STATIC "${_osc_prefix}/lib/libosc_fortran.a"
                       $<LINK_ONLY:osc::linked>)
    target_include_directories(osc::fortran INTERFACE "${_osc_prefix}/lib/osc/fortran")
  endif()
else()
  set(osc_FOUND FALSE)
endif()
unset(_osc_prefix)

# For find_package(osc): gives osc::osc, and the programs osc::oscrun and osc::osc_info.
if(TARGET osc::osc)
  return()
endif()

get_filename_component(_osc_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/oscLibrary.cmake")
osc_add_library("${_osc_prefix}/include")
if(TARGET osc::osc)
  foreach(_osc_program oscrun osc_info)
    add_executable(osc::${_osc_program} IMPORTED GLOBAL)
    set_property(TARGET osc::${_osc_program}
                 PROPERTY IMPORTED_LOCATION "${_osc_prefix}/bin/${_osc_program}")
  endforeach()
else()
  set(osc_FOUND FALSE)
endif()
unset(_osc_prefix)

# Defines osc::osc over the headers in `include_dir`, or else sets osc_NOT_FOUND_MESSAGE.
function(osc_add_library include_dir)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(osc_ucx QUIET IMPORTED_TARGET GLOBAL ucx)
  endif()
  if(NOT osc_ucx_FOUND)
    set(osc_NOT_FOUND_MESSAGE
        "osc needs UCX: install pkg-config and libucx-dev, or add UCX to CMAKE_PREFIX_PATH"
        PARENT_SCOPE)
    return()
  endif()
  add_library(osc::osc INTERFACE IMPORTED GLOBAL)
  target_include_directories(osc::osc INTERFACE "${include_dir}")
  target_compile_options(osc::osc INTERFACE -pthread)
  target_compile_features(osc::osc INTERFACE c_std_11 cxx_std_17)
  target_link_libraries(osc::osc INTERFACE PkgConfig::osc_ucx -pthread ${CMAKE_DL_LIBS})
endfunction()

# The user's own StarPU if pkg-config finds one. Otherwise ours, which travels in lib/tessera/.

pkg_check_modules(Tessera_StarPU IMPORTED_TARGET starpu-1.4)
if(Tessera_StarPU_FOUND)
  set(starpu_is_private OFF)
  return()
endif()

set(starpu_is_private ON)
set(install_starpu ${PROJECT_SOURCE_DIR}/scripts/install-starpu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${install_starpu} scripts/starpu.patch)
if(TESSERA_CUDA)
  list(APPEND install_starpu ${CMAKE_CUDA_COMPILER})
endif()
execute_process(COMMAND ${install_starpu}
  OUTPUT_VARIABLE starpu_prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
list(APPEND CMAKE_PREFIX_PATH ${starpu_prefix})
pkg_check_modules(Tessera_StarPU REQUIRED IMPORTED_TARGET starpu-1.4)

# Linking a copy in the build tree keeps the cache out of every search path, the installed ones too.
set(starpu_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tessera)
file(GLOB starpu_files ${Tessera_StarPU_LIBDIR}/libstarpu-1.4.so*)
file(COPY ${starpu_files} DESTINATION ${starpu_folder})
set(starpu_libraries ${starpu_folder}/libstarpu-1.4.so)
if(TESSERA_CUDA)
  # StarPU needs cuSPARSE but has no search path, so our library loads it first.
  list(APPEND starpu_libraries -Wl,--push-state,--no-as-needed,${CUDA_cusparse_LIBRARY},--pop-state)
endif()
set_target_properties(PkgConfig::Tessera_StarPU PROPERTIES INTERFACE_LINK_LIBRARIES "${starpu_libraries}")

# Its licence asks that these go wherever the library does.
function(tessera_install_starpu_source folder)
  install(DIRECTORY ${starpu_prefix}/source/ DESTINATION ${folder})
  install(FILES ${PROJECT_SOURCE_DIR}/scripts/starpu.patch DESTINATION ${folder})
  install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/install-starpu DESTINATION ${folder})
endfunction()

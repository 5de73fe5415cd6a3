# What `cmake --install` writes. The files find one another by relative paths, so the tree can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/PkgConfigFile.cmake)

set(module_folder ${CMAKE_INSTALL_INCLUDEDIR}/tessera/fortran)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tessera)
set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/tessera)

# Outside libraries are looked for where the build found them.
function(tessera_set_search_path target)
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH ${ARGN} ${CMAKE_INSTALL_RPATH})
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

get_property(libraries GLOBAL PROPERTY TESSERA_LIBRARIES)
foreach(library ${libraries})
  tessera_set_search_path(${library} $ORIGIN $ORIGIN/tessera)
  tessera_install_pkg_config_file(${library})
endforeach()
install(TARGETS ${libraries} EXPORT TesseraTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tessera TYPE INCLUDE)

# A .mod file suits one compiler, so the module's source comes too.
if(TARGET tessera_fortran)
  target_include_directories(tessera_fortran INTERFACE $<INSTALL_INTERFACE:${module_folder}>)
  install(DIRECTORY $<TARGET_PROPERTY:tessera_fortran,Fortran_MODULE_DIRECTORY>/ DESTINATION ${module_folder})
  install(DIRECTORY interfaces/fortran/ DESTINATION ${module_folder}
    PATTERN CMakeLists.txt EXCLUDE PATTERN *.map EXCLUDE PATTERN *.py EXCLUDE)
  install(FILES ${PROJECT_BINARY_DIR}/interfaces/fortran/bindings.f90 DESTINATION ${module_folder})
endif()

install(EXPORT TesseraTargets NAMESPACE Tessera:: DESTINATION ${config_folder})
write_basic_package_version_file(TesseraConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/TesseraConfig.cmake ${PROJECT_BINARY_DIR}/TesseraConfigVersion.cmake DESTINATION ${config_folder})

if(TESSERA_PROGRAMS)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  foreach(command tessera_command tessera-bench)
    tessera_set_search_path(${command} $ORIGIN/${bin_to_lib})
    install(TARGETS ${command})
  endforeach()
  install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tessera-sweep TYPE BIN)
endif()

install(FILES README.md LICENSE DESTINATION ${doc_folder})
install(FILES LICENSE DESTINATION ${doc_folder} RENAME copyright) # where Debian looks for it
install(DIRECTORY docs examples DESTINATION ${doc_folder})
# ducc0 is compiled in, and its notices are in its files.
install(DIRECTORY ${ducc0_folder}/ducc0 DESTINATION ${doc_folder})

if(starpu_is_private)
  install(DIRECTORY ${starpu_folder} TYPE LIB USE_SOURCE_PERMISSIONS PATTERN *.so EXCLUDE)
  tessera_install_starpu_source(${doc_folder}/starpu)
endif()

# What a wheel holds beside the Python files. It can have no links, so each library goes in under its soname.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)
set_target_properties(tessera tessera_c PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(tessera tessera_c tessera_python PROPERTIES
  INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tessera tessera_c tessera_python LIBRARY DESTINATION . NAMELINK_SKIP)
install(FILES ${package}/_core.pyi DESTINATION .)
install(DIRECTORY ${ducc0_folder}/ducc0 DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
install(FILES ${nanobind_ROOT}/../../nanobind-${nanobind_VERSION}.dist-info/licenses/LICENSE
  ${nanobind_ROOT}/../ext/robin_map/include/tsl/robin_map.h # for its notice
  DESTINATION ${SKBUILD_METADATA_DIR}/licenses/nanobind)

if(starpu_is_private)
  file(REAL_PATH ${starpu_folder}/libstarpu-1.4.so starpu)
  string(REGEX MATCH "libstarpu-1.4.so.[0-9]+" soname ${starpu})
  install(FILES ${starpu} DESTINATION . RENAME ${soname})
  tessera_install_starpu_source(${SKBUILD_METADATA_DIR}/licenses/starpu)
endif()

# check-fetch-content and check-wheel compile the whole library again, so ctest does not run them.

set(environment CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} MPIEXEC=${MPIEXEC_EXECUTABLE}
  PRIVATE_STARPU=$<BOOL:${starpu_is_private}>)
if(TARGET tessera_fortran)
  list(APPEND environment FC=${CMAKE_Fortran_COMPILER})
endif()

set(checks exports missing-packages)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(TESSERA_INSTALL)
  list(APPEND checks install)
  if(PROJECT_IS_TOP_LEVEL AND DPKG_SHLIBDEPS)
    list(APPEND checks deb)
  endif()
endif()

foreach(check ${checks})
  add_test(NAME package.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-${check} ${PROJECT_BINARY_DIR})
  set_tests_properties(package.${check} PROPERTIES ENVIRONMENT "${environment}" LABELS cpu TIMEOUT 600
    RESOURCE_LOCK install_manifest)
endforeach()

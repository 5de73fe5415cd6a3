# The programs as real processes: killed, interrupted, short of disk or memory, and spread over hosts.
add_library(test-network-disk MODULE network_disk.cpp)
add_library(test-foreign-blas MODULE foreign_blas.c)
# They are preloaded into the system's programs too, which have no sanitizer.
foreach(module test-network-disk test-foreign-blas)
  target_compile_options(${module} PRIVATE -fno-sanitize=all)
  target_link_options(${module} PRIVATE -fno-sanitize=all)
endforeach()
add_executable(test-host host.cpp)
target_link_libraries(test-host PRIVATE tessera tessera_c ${CMAKE_DL_LIBS})

set(environment PYTHONDONTWRITEBYTECODE=1 TESSERA_BIN=$<TARGET_FILE_DIR:tessera_command>
  TESSERA_MPIEXEC=${MPIEXEC_EXECUTABLE} TESSERA_NETWORK_DISK=$<TARGET_FILE:test-network-disk>
  TESSERA_FOREIGN_BLAS=$<TARGET_FILE:test-foreign-blas>)
foreach(name faults full_disk progress hosts start ending blas limits)
  add_test(NAME cluster.${name} COMMAND ${TESSERA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(cluster.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS cpu TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()

# The programs as real processes: killed, interrupted, short of disk, and spread over hosts.
add_library(test-network-disk MODULE network_disk.cpp)
# It is preloaded into the system's programs too, which have no sanitizer.
target_compile_options(test-network-disk PRIVATE -fno-sanitize=all)
target_link_options(test-network-disk PRIVATE -fno-sanitize=all)

set(environment PYTHONDONTWRITEBYTECODE=1 TESSERA_BIN=$<TARGET_FILE_DIR:tessera_command>
  TESSERA_MPIEXEC=${MPIEXEC_EXECUTABLE} TESSERA_NETWORK_DISK=$<TARGET_FILE:test-network-disk>)
foreach(name faults full_disk progress hosts start)
  add_test(NAME cluster.${name} COMMAND ${TESSERA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(cluster.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS cpu TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()

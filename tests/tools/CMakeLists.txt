find_program(TESSERA_PYTHON python3 HINTS /usr/bin REQUIRED)

add_test(NAME tools.sweep COMMAND ${TESSERA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/sweep_test.py)
set(environment PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cluster
  TESSERA_BIN=$<TARGET_FILE_DIR:tessera-bench> TESSERA_MPIEXEC=${MPIEXEC_EXECUTABLE})
set_tests_properties(tools.sweep PROPERTIES ENVIRONMENT "${environment}" LABELS cpu TIMEOUT 600)

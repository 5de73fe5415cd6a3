file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test-c ${sources})
set_target_properties(test-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(test-c PRIVATE -O0 -Wpedantic)
target_link_libraries(test-c PRIVATE Tessera::c tessera_cuda m)
tessera_add_test(c COMMAND $<TARGET_FILE:test-c> CPU_RANKS 1 2 4 GPU_RANKS 1 2)

add_test(NAME c.exports
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports ${PROJECT_SOURCE_DIR}/include/tessera/tessera.h
          $<TARGET_FILE:tessera_c> $<TARGET_FILE:test-c>)
set_tests_properties(c.exports PROPERTIES LABELS cpu)

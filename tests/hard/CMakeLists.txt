# The table of hard input goes through the command, and so over MPI alone.
add_executable(test-hard hard_input_test.cpp table.cpp)
target_link_libraries(test-hard PRIVATE test_command)
tessera_add_test(hard COMMAND $<TARGET_FILE:test-hard> CPU_RANKS 1 4 GPU_RANKS 1 4)

tessera_add_suite(endurance SOURCES endurance_test.cpp large_test.cpp RANKS 1 2)
get_directory_property(runs TESTS)
list(FILTER runs INCLUDE REGEX ^endurance)
# These read how much of the GPU is free.
list(FILTER runs EXCLUDE REGEX cpu)
set_tests_properties(${runs} PROPERTIES RUN_SERIAL ON)

tessera_add_suite(runtime INTERNAL SOURCES context_test.cpp graph_test.cpp large_tiles_test.cpp ranks_test.cpp
  nccl_transport_test.cpp slabs_test.cpp tall_panel_test.cpp block_cache_test.cpp view_test.cpp)

# A program that leaves MPI to Tessera, and starts and stops the workers several times.
add_executable(test-life-cycle life_cycle_test.cpp)
target_link_libraries(test-life-cycle PRIVATE tessera GTest::gtest_main)
target_include_directories(test-life-cycle SYSTEM PRIVATE ${Tessera_StarPU_INCLUDE_DIRS})
tessera_add_test(life-cycle COMMAND $<TARGET_FILE:test-life-cycle> CPU_RANKS 1 3)

tessera_add_suite(guest SOURCES communicators_test.cpp footprint_test.cpp RANKS 1 4)
tessera_add_suite(misuse SOURCES misuse_test.cpp LIBRARIES tessera_c RANKS 1 2 4)

# Each of these tests takes a process of its own.
add_executable(test-guest-process process_main.cpp mpi_test.cpp settings_test.cpp)
target_link_libraries(test-guest-process PRIVATE test_support)
target_compile_definitions(test-guest-process PRIVATE TESSERA_PRIVATE_STARPU=$<BOOL:${starpu_is_private}>)

function(tessera_add_process_test test)
  tessera_add_test(guest.${test} COMMAND $<TARGET_FILE:test-guest-process> --gtest_filter=*.${test} ${ARGN})
endfunction()

foreach(test IsStartedAndEndedForAHostWithoutIt IsLeftToAHostThatStartedIt MayEndBeforeAContext
    ServesTwoThreadsWithAContextEach KeepsTheHostsSettingsAndPrintsNothing IsNotTouchedWhileTheWorkersStart)
  tessera_add_process_test(${test} CPU_RANKS 1 2 GPU_RANKS 1 2)
endforeach()

if(TESSERA_CUDA)
  target_sources(test-guest-process PRIVATE gpu_test.cpp)
  target_link_libraries(test-guest-process PRIVATE ${CMAKE_DL_LIBS})
  tessera_add_process_test(KeepsTheHostsGpuAllocationsAndStreams GPU_RANKS 1 2)
  tessera_add_process_test(KeepsTheHostsCurrentDevice GPU_RANKS 1 2)
  tessera_add_process_test(GivesGpuMemoryBack GPU_RANKS 1)
  set_tests_properties(guest.GivesGpuMemoryBack.gpu.1 PROPERTIES RUN_SERIAL ON)
endif()

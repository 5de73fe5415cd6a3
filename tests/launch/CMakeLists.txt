# What launchers, batch systems and a site's libraries do to a job.
tessera_add_suite(launch INTERNAL RANKS 1 4
  SOURCES placement_test.cpp limits_test.cpp transport_test.cpp grid_ranks_test.cpp checkup_test.cpp)

# Each of these replaces some of a library's functions by its own, and takes a process for each test.
if(TESSERA_NCCL)
  add_executable(test-gpu-faults ../guest/process_main.cpp gpu_faults_test.cpp fake_gpu_libraries.cpp)
  target_link_libraries(test-gpu-faults PRIVATE test_support tessera_nccl ${CMAKE_DL_LIBS})
  set_target_properties(test-gpu-faults PROPERTIES ENABLE_EXPORTS ON)
  function(tessera_add_gpu_fault_tests kind ranks)
    foreach(test ${ARGN})
      tessera_add_test(gpu-faults.${test} COMMAND $<TARGET_FILE:test-gpu-faults> --gtest_filter=*.${test} ${kind} ${ranks})
    endforeach()
  endfunction()
  tessera_add_gpu_fault_tests(NCCL_RANKS 3 FallsBackWhenAConnectionFails FallsBackWhenARankNeverConnects
    EndsWithoutWaitingForOtherRanks ServesOneContextAtATime JoinsOnlyTheRanksOfTheGrid)
  tessera_add_gpu_fault_tests(GPU_RANKS 2 GetsGpuMemoryOnlyWithAContext FallsBackWhenItRefusesGpuMemory)
  tessera_add_gpu_fault_tests(GPU_RANKS 1 MayLackCudaStreamGetDevice MayBeTooOld MayHaveANumberBeyondStarpus
    IsNotChosenByStarpusVariables)
endif()

# An unpatched StarPU crashes on a rank whose two GPUs lie at different depths.
tessera_add_test(uneven-pci GPU_RANKS 1 COMMAND env HWLOC_XMLFILE=${CMAKE_CURRENT_SOURCE_DIR}/uneven-pci.xml
  $<TARGET_FILE:tessera-bench> chol --n 300 --tile 64 --device gpu)

# Whole suites with every second rank outside the grid.
foreach(suite dense layouts structured)
  tessera_add_test(${suite}-on-some-ranks CPU_RANKS 4 GPU_RANKS 4
    COMMAND env TESSERA_TEST_RANKS_AN_OWNER=2 $<TARGET_FILE:test-${suite}>)
endforeach()

tessera_add_suite(scaling SOURCES dry_run_test.cpp efficiency_test.cpp panels_test.cpp several_gpus_test.cpp LIBRARIES tessera_io RANKS 1 2 3 4)
tessera_add_suite(footprint INTERNAL SOURCES footprint_test.cpp submission_test.cpp LIBRARIES tessera_io RANKS 4 16)

# A program of its own, since the first context of a process sets the limit. It fills the GPU for a moment.
if(TESSERA_CUDA)
  add_executable(test-gpu-memory gpu_memory_test.cpp)
  target_include_directories(test-gpu-memory PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(test-gpu-memory PRIVATE GTest::gtest_main test_support tessera_io)
  tessera_add_test(gpu-memory COMMAND $<TARGET_FILE:test-gpu-memory> GPU_RANKS 1)
  set_tests_properties(gpu-memory.gpu.1 PROPERTIES RUN_SERIAL ON)
endif()

# Every operation, with its residual checked, on grids that no suite above forms.
set(operations chol,lu,qr,ldl,ldl-no-pivot,bidiag,solve,solve-mixed,det,gemm,eig,eig-values,svd,svd-values,polar,schur,fft,pivoted,auto,auto-solve)
foreach(grid 1x3 2x2 3x2 4x4)
  string(REPLACE x * product ${grid})
  math(EXPR ranks ${product})
  set(bench $<TARGET_FILE:tessera-bench> ${operations} --n 150 --tile 32 --repeat 1 --grid ${grid})
  tessera_add_test(grid-${grid} COMMAND ${bench} --device cpu CPU_RANKS ${ranks})
  tessera_add_test(grid-${grid} COMMAND ${bench} --device gpu --transport mpi GPU_RANKS ${ranks})
  tessera_add_test(grid-${grid} COMMAND ${bench} --device gpu --transport nccl NCCL_RANKS ${ranks})
endforeach()
tessera_add_test(dry-run COMMAND $<TARGET_FILE:tessera-bench> ${operations} --n 12000 --dry-run --grid 2x3 --gpus 2 CPU_RANKS 1)

if(NOT TESSERA_FORTRAN)
  return()
endif()

add_compile_options($<$<Fortran_COMPILER_ID:GNU>:-std=f2008> -O0)

add_executable(test-fortran support.f90 contexts.f90 typed.F90 main.f90)
target_link_libraries(test-fortran PRIVATE Tessera::fortran tessera_cuda)
tessera_add_test(fortran COMMAND $<TARGET_FILE:test-fortran> CPU_RANKS 1 2 4 GPU_RANKS 1 2)

add_executable(test-fortran-stop stop.f90)
target_link_libraries(test-fortran-stop PRIVATE Tessera::fortran)
tessera_add_test(fortran-stop COMMAND $<TARGET_FILE:test-fortran-stop> CPU_RANKS 1 2)
set_tests_properties(fortran-stop.cpu.1 fortran-stop.cpu.2 PROPERTIES
  PASS_REGULAR_EXPRESSION "Tessera: [^\n]*not positive definite.*ERROR STOP 1" FAIL_REGULAR_EXPRESSION "went on")

if(Scalapack_FOUND)
  add_executable(test-fortran-descriptor descriptor.f90)
  target_link_libraries(test-fortran-descriptor PRIVATE Tessera::fortran PkgConfig::Scalapack)
  tessera_add_test(fortran-descriptor COMMAND $<TARGET_FILE:test-fortran-descriptor> CPU_RANKS 1 4)
endif()

if(NOT Scalapack_FOUND)
  return()
endif()

tessera_add_suite(scalapack SOURCES beyond_test.cpp pencils_test.cpp products_test.cpp routing_test.cpp same_answers_test.cpp
  LIBRARIES tessera_scalapack PkgConfig::Scalapack ${CMAKE_DL_LIBS})
# The suite finds the routines by name, so the linker sees no use of the layer.
target_link_options(test-scalapack PRIVATE LINKER:--no-as-needed)
foreach(ranks 1 2 4)
  # The layer takes a GPU wherever it sees one, and ScaLAPACK spins while it waits.
  set_property(TEST scalapack.cpu.${ranks} APPEND PROPERTY ENVIRONMENT CUDA_VISIBLE_DEVICES=)
  set_property(TEST scalapack.cpu.${ranks} scalapack.gpu.${ranks} APPEND PROPERTY
    ENVIRONMENT OMPI_MCA_mpi_yield_when_idle=1 OPENBLAS_NUM_THREADS=1)
endforeach()

set(layer $<TARGET_FILE:tessera_scalapack>)
set(verbose env TESSERA_VERBOSE=1 OPENBLAS_NUM_THREADS=1)
tessera_add_test(example-scalapack.alone COMMAND ${verbose} $<TARGET_FILE:example-scalapack> CPU_RANKS 2)
tessera_add_test(example-scalapack.linked COMMAND ${verbose} $<TARGET_FILE:example-scalapack-linked> CPU_RANKS 2)
tessera_add_test(example-scalapack.preloaded
  COMMAND ${verbose} LD_PRELOAD=${layer} $<TARGET_FILE:example-scalapack> CPU_RANKS 2)
tessera_add_test(example-scalapack-scf COMMAND ${verbose} LD_PRELOAD=${layer} TESSERA_SCALAPACK_MIN_N=0
  $<TARGET_FILE:example-scalapack-scf> 300 32 CPU_RANKS 4)
tessera_add_test(example-scalapack.drivers
  COMMAND ${verbose} LD_PRELOAD=$<TARGET_FILE:tessera_drivers> $<TARGET_FILE:example-scalapack> CPU_RANKS 2)
add_library(test-plug-in MODULE ${PROJECT_SOURCE_DIR}/examples/scalapack/lu_solve.c)
target_link_libraries(test-plug-in PRIVATE PkgConfig::Scalapack MPI::MPI_C)
set_target_properties(test-plug-in PROPERTIES C_VISIBILITY_PRESET default)
add_executable(test-plug-in-host plug_in_host.c)
target_link_libraries(test-plug-in-host PRIVATE ${CMAKE_DL_LIBS})
tessera_add_test(example-scalapack.plug-in
  COMMAND ${verbose} LD_PRELOAD=${layer} $<TARGET_FILE:test-plug-in-host> $<TARGET_FILE:test-plug-in> CPU_RANKS 2)
# A pattern to pass by overrides the exit status, so a bad one is told by mpirun's complaint.
set_tests_properties(example-scalapack.linked.cpu.2 example-scalapack.preloaded.cpu.2
  example-scalapack.plug-in.cpu.2 example-scalapack.drivers.cpu.2 PROPERTIES
  PASS_REGULAR_EXPRESSION "tessera: pdgetrf 1200 x 1200" FAIL_REGULAR_EXPRESSION "non-zero;signal;tessera: pdgetrs")

add_library(test-other-blacs MODULE other_blacs.c)
target_compile_definitions(test-other-blacs PRIVATE _GNU_SOURCE)
tessera_add_test(example-scalapack.other-blacs
  COMMAND ${verbose} LD_PRELOAD=$<TARGET_FILE:test-other-blacs> $<TARGET_FILE:example-scalapack-linked> CPU_RANKS 2)
set_tests_properties(example-scalapack.other-blacs.cpu.2 PROPERTIES
  PASS_REGULAR_EXPRESSION "from ScaLAPACK because this BLACS gives no MPI" FAIL_REGULAR_EXPRESSION "non-zero;signal")

foreach(tester xdlu xzqr xsls xdsep xzsep xdsvd xdinv xzgsep xdsyevr PBLAS/zpb3tst)
  add_test(NAME scalapack-tester.${tester} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-testers ${layer} ${tester})
  set_tests_properties(scalapack-tester.${tester} PROPERTIES
    ENVIRONMENT "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_pml=ob1"
    LABELS cpu TIMEOUT 600 SKIP_REGULAR_EXPRESSION "testers are not in")
endforeach()

# One source, linked with ScaLAPACK alone, and with Tessera in front of it.
if(NOT Scalapack_FOUND)
  return()
endif()

add_executable(example-scalapack lu_solve.c)
target_link_libraries(example-scalapack PRIVATE PkgConfig::Scalapack MPI::MPI_C)
tessera_check_warnings(example-scalapack)

add_executable(example-scalapack-linked lu_solve.c)
target_link_libraries(example-scalapack-linked PRIVATE Tessera::scalapack PkgConfig::Scalapack MPI::MPI_C)

add_executable(example-scalapack-scf scf_step.c)
target_link_libraries(example-scalapack-scf PRIVATE PkgConfig::Scalapack MPI::MPI_C m)
tessera_check_warnings(example-scalapack-scf)

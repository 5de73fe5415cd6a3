! Checks a determinant, in a program that calls MPI itself.
program consumer
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi
  use tessera
  implicit none
  type(tessera_context) :: context
  type(tessera_matrix) :: a
  type(tessera_factors) :: factors
  real(real64) :: log_abs
  integer :: error

  call mpi_init(error)
  call tessera_create(context, MPI_COMM_WORLD)
  call tessera_create(a, context, tessera_float64, 2, 2, tile=1)
  call tessera_set(a, reshape([real(real64) :: 4, 2, 2, 3], [2, 2]))
  call tessera_lu(a, factors)
  call tessera_log_det(factors, log_abs)
  call tessera_destroy(factors)
  call tessera_destroy(a)
  call tessera_destroy(context)
  call mpi_finalize(error)
  if (.not. abs(exp(log_abs) - 8) < 1e-12_real64) error stop 1
end program

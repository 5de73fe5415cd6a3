! Leaves MPI to Tessera, and gives no status to a call that fails.
program stops
  use tessera
  implicit none
  type(tessera_context) :: context
  type(tessera_matrix) :: zeros
  type(tessera_factors) :: factors

  call tessera_create(context, device=tessera_device_cpu)
  call tessera_create(zeros, context, tessera_float64, 3, 3)
  call tessera_cholesky(zeros, factors)
  print "(a)", "The program went on."
end program stops

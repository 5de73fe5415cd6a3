! Runs every test of the module, in every precision.
program main
  use mpi
  use support
  use context_tests
  use float32_tests, only: test_float32 => test_all
  use float64_tests, only: test_float64 => test_all
  use complex64_tests, only: test_complex64 => test_all
  use complex128_tests, only: test_complex128 => test_all
  implicit none
  character(8) :: name
  integer :: status, ierror

  call tessera_create(context, MPI_COMM_WORLD, status=status)
  call check_refusal(status, "MPI is not running")

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  call get_environment_variable("TESSERA_TEST_DEVICE", name)
  device = merge(tessera_device_gpu, tessera_device_cpu, name == "gpu")
  call tessera_create(context, MPI_COMM_WORLD, device=device, tile=tile, status=status)

  if (device == tessera_device_gpu .and. status == tessera_error_device) then
    print "(a)", "Skipped: there is no GPU to test on"
  else
    call test_contexts()
    call test_float32()
    call test_float64()
    call test_complex64()
    call test_complex128()
    if (rank == 0) print "(i0, a, i0, a)", failures, " of ", checks, " checks failed"
  end if
  call tessera_destroy(context)
  call MPI_Finalize(ierror)
  if (failures > 0) error stop 1
end program main

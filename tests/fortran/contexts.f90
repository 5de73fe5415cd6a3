module context_tests
  use, intrinsic :: iso_c_binding, only: c_int64_t, c_sizeof
  use mpi
  use support
  implicit none
  private
  public :: test_contexts

  integer, parameter :: large = 12288
  integer :: reports = 0

contains

  subroutine test_contexts()
    call check(index(tessera_version(), ".") > 0, "the version")
    call check(tessera_status_name(tessera_error_zero_pivot) == "zero_pivot", "a status's name")
    call check(tessera_status_name(tessera_error_internal) == "internal", "the last status's name")
    call types_have_the_sizes_of_c()
    call works_on_part_of_the_ranks()
    call lists_its_resources()
    call counts_its_tasks()
    call traces_its_tasks()
    call reports_progress()
    call forecasts()
  end subroutine

  subroutine types_have_the_sizes_of_c()
    type(tessera_statistics) :: statistics
    type(tessera_machine) :: machine
    type(tessera_rank_forecast) :: share
    type(tessera_forecast) :: forecast
    type(tessera_polar_report) :: report
    type(tessera_accuracy) :: accuracy
    type(tessera_mixed_report) :: mixed
    call check(all([c_sizeof(statistics), c_sizeof(machine), c_sizeof(share), c_sizeof(forecast), &
                    c_sizeof(report), c_sizeof(accuracy), c_sizeof(mixed)] == [192, 120, 96, 96, 96, 88, 64]), &
               "the sizes of the types")
  end subroutine

  subroutine works_on_part_of_the_ranks()
    type(tessera_context) :: part
    integer :: half, members, place, total, grid(2), on, transport, status, ierror
    call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), rank, half, ierror)
    call MPI_Comm_size(half, members, ierror)
    call tessera_create(part, half, device, tessera_transport_mpi, grid=[members, 1], threads=1, gpus=1, &
                        gpu_memory=2_c_int64_t**32)
    call tessera_inquire(part, place, total, grid, on, transport)
    call check(all([place, total, grid, on, transport] == &
                   [rank / 2, members, members, 1, device, tessera_transport_mpi]), "a context on half the ranks")
    call tessera_destroy(part)
    call tessera_inquire(part, rank=place, status=status)
    call check_refusal(status, "the context is a null pointer")
    call tessera_create(part, half, device=tessera_lower, status=status)
    call check_refusal(status, "is not a tessera_device")
    call tessera_create(part, MPI_COMM_NULL, status=status)
    call check_refusal(status, "MPI_COMM_NULL")
    call MPI_Comm_free(half, ierror)
  end subroutine

  real(dp) function minimum(i, j)
    integer, intent(in) :: i, j
    minimum = min(i, j)
  end function

  subroutine factorize(on, order)
    type(tessera_context), intent(in) :: on
    integer, intent(in) :: order
    type(tessera_matrix) :: a
    type(tessera_factors) :: factors
    call tessera_create(a, on, tessera_float64, order, order)
    call tessera_fill(a, minimum)
    call tessera_cholesky(a, factors)
    call tessera_destroy(a)
    call tessera_destroy(factors)
  end subroutine

  subroutine lists_its_resources()
    type(tessera_resources), allocatable :: by_rank(:)
    integer, allocatable :: gpus(:)
    character(MPI_MAX_PROCESSOR_NAME) :: host
    integer :: length, ierror
    call MPI_Get_processor_name(host, length, ierror)
    call tessera_gpus_of(context, gpus)
    call tessera_get_resources(context, by_rank)
    call check(size(by_rank) == ranks .and. all(by_rank%threads > 0), "the resources of each rank")
    associate (own => by_rank(rank + 1))
      call check(index(own%host, host(:length)) == 1, "the host")
      call check(size(own%gpus) >= size(gpus) .and. all(own%gpus /= ""), "the names of the GPUs")
    end associate
  end subroutine

  subroutine counts_its_tasks()
    type(tessera_statistics) :: sums, by_rank(ranks)
    integer, allocatable :: gpus(:)
    call tessera_gpus_of(context, gpus)
    call check((size(gpus) > 0 .eqv. device == tessera_device_gpu) .and. all(gpus >= 0), "the GPUs")
    call factorize(context, n)
    call tessera_release_memory(context)
    call tessera_get_statistics(context, sums)
    call tessera_get_statistics(context, by_rank)
    call check(merge(sums%cuda_tasks, sums%cpu_tasks, device == tessera_device_gpu) > 0, "the tasks")
    call check(sum(by_rank%cpu_tasks) == sums%cpu_tasks, "the tasks by rank")
    call check(sums%bytes_sent > 0 .eqv. ranks > 1, "the bytes sent")
    call tessera_reset_statistics(context)
    call tessera_get_statistics(context, sums)
    call check(sums%cpu_tasks + sums%cuda_tasks == 0, "reset statistics")
  end subroutine

  subroutine traces_its_tasks()
    type(tessera_trace_event), allocatable :: events(:)
    integer :: k
    call tessera_start_trace(context)
    call factorize(context, n)
    call tessera_finish_trace(context, events)
    call check(count([(events(k)%name == "potrf", k = 1, size(events))]) == &
               merge(ceiling(real(n) / tile), 0, rank == 0), "an event for each diagonal tile")
    call check(all(events%start < events%end .and. events%rank < ranks) .and. &
               all([(len(events(k)%lane) > 0, k = 1, size(events))]), "the events' times, ranks and lanes")
  end subroutine

  subroutine note_progress(step, fraction)
    character(*), intent(in) :: step
    real(dp), intent(in) :: fraction
    reports = reports + 1
    call check(step == "Cholesky" .and. fraction >= 0 .and. fraction <= 1, "a report of progress in " // step)
  end subroutine

  ! Only a long call reports, so the matrix grows until one does. It outlasts the handle of its context.
  subroutine reports_progress()
    type(tessera_context) :: own
    type(tessera_matrix) :: a
    type(tessera_factors) :: factors
    integer :: order
    order = 16 * tile
    do while (reports == 0 .and. order <= 256 * tile)
      call tessera_create(own, MPI_COMM_SELF, device=device, progress=note_progress)
      call tessera_create(a, own, tessera_float64, order, order, tile)
      call tessera_destroy(own)
      call tessera_fill(a, minimum)
      call tessera_cholesky(a, factors)
      call tessera_destroy(a)
      call tessera_destroy(factors)
      order = order + order / 2
    end do
    call check(reports > 0, "reports of progress")
  end subroutine

  subroutine factorize_large(dry_run)
    type(tessera_context), intent(in) :: dry_run
    call factorize(dry_run, large)
  end subroutine

  subroutine forecasts()
    type(tessera_machine) :: machine
    type(tessera_context) :: dry_run
    type(tessera_forecast) :: forecast
    type(tessera_rank_forecast) :: by_rank(6)
    call tessera_get_machine(context, machine)
    call check(machine%device == device .and. product(machine%grid) == ranks, "the machine of a context")

    call tessera_create_dry_run(dry_run, tessera_machine(grid=[2, 3], tile=2048))
    call tessera_get_forecast(dry_run, factorize_large, forecast, by_rank)
    call check(abs(sum(by_rank%flops) / (real(large, dp)**3 / 3) - 1) < 0.1, "the flops of a forecast")
    call check(forecast%peak_bytes == maxval(by_rank%peak_bytes), "the peak of a forecast")
    call check(forecast%peak_bytes >= 8 * real(large, dp)**2 / 6, "the memory of a forecast")
    call check(forecast%seconds > 0 .and. .not. forecast%depends_on_data, "the time of a forecast")
    call tessera_destroy(dry_run)
  end subroutine
end module context_tests

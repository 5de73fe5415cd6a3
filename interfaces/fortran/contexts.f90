module tessera_contexts
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_errors
  use tessera_progress
  use tessera_types
  implicit none
  private
  public :: tessera_create, tessera_destroy, tessera_inquire, tessera_gpus_of, tessera_release_memory

  interface tessera_create
    module procedure create_context
  end interface
  interface tessera_destroy
    module procedure destroy_context
  end interface
  interface tessera_inquire
    module procedure inquire_context
  end interface

contains

  ! `comm` is an integer handle; from mpi_f08, pass comm%mpi_val. Without it the context has all ranks, and
  ! starts MPI if the program has not. `progress` must be callable while anything made from the context lasts.
  subroutine create_context(context, comm, device, transport, grid, tile, threads, gpus, gpu_memory, &
                            progress, status)
    type(tessera_context), intent(out) :: context
    integer(c_int), intent(in), optional, target :: comm
    integer, intent(in), optional :: device, transport, grid(2), tile, threads, gpus
    integer(c_int64_t), intent(in), optional :: gpu_memory
    procedure(progress_listener), optional :: progress
    integer, intent(out), optional :: status
    type(c_options) :: options
    type(c_ptr) :: address
    options = c_options(device=given(device), transport=given(transport), tile=wide(tile), &
                        threads=given(threads), gpus=given(gpus))
    if (present(grid)) options%grid = grid
    if (present(gpu_memory)) options%gpu_memory = gpu_memory
    if (present(progress)) call wrap_listener(progress, options%progress, options%progress_user)
    address = c_null_ptr
    if (present(comm)) address = c_loc(comm)
    call conclude(c_context_create_fortran(address, options, context%handle), status)
  end subroutine

  impure elemental subroutine destroy_context(context)
    type(tessera_context), intent(inout) :: context
    call c_context_destroy(context%handle)
    context%handle = c_null_ptr
  end subroutine

  subroutine inquire_context(context, rank, ranks, grid, device, transport, status, grid_ranks)
    type(tessera_context), intent(in) :: context
    integer, intent(out), optional :: rank, ranks, grid(2), device, transport, status
    integer(c_int), allocatable, intent(out), optional :: grid_ranks(:)
    type(c_context_info) :: info
    call conclude(c_context_inquire(context%handle, info), status)
    if (present(rank)) rank = info%rank
    if (present(ranks)) ranks = info%ranks
    if (present(grid)) grid = info%grid
    if (present(device)) device = info%device
    if (present(transport)) transport = info%transport
    if (.not. present(grid_ranks)) return
    allocate (grid_ranks(product(info%grid)))
    if (size(grid_ranks) > 0) &
      call conclude(c_context_grid_ranks(context%handle, grid_ranks, size(grid_ranks, kind=c_int64_t)), status)
  end subroutine

  ! The CUDA devices that this rank computes on, as CUDA numbers them.
  subroutine tessera_gpus_of(context, ids, status)
    type(tessera_context), intent(in) :: context
    integer(c_int), allocatable, target, intent(out) :: ids(:)
    integer, intent(out), optional :: status
    integer(c_int) :: count, outcome
    count = 0
    outcome = c_gpus_of(context%handle, count, c_null_ptr)
    allocate (ids(count))
    if (count > 0) outcome = c_gpus_of(context%handle, count, c_loc(ids))
    call conclude(outcome, status)
  end subroutine

  subroutine tessera_release_memory(context, status)
    type(tessera_context), intent(in) :: context
    integer, intent(out), optional :: status
    call conclude(c_context_release_memory(context%handle), status)
  end subroutine
end module tessera_contexts

! What a context runs on, and what it has done.
module tessera_monitoring
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_contexts, only: tessera_inquire
  use tessera_errors
  use tessera_types
  implicit none
  private
  public :: tessera_get_resources, tessera_get_statistics, tessera_reset_statistics
  public :: tessera_start_trace, tessera_finish_trace

  interface tessera_get_statistics
    module procedure sum_statistics, statistics_by_rank
  end interface

  type :: resource_list
    type(tessera_resources), allocatable :: by_rank(:)
  end type

  type :: event_list
    type(tessera_trace_event), allocatable :: events(:)
    integer(c_int64_t) :: count = 0
  end type

contains

  ! One entry a rank.
  subroutine tessera_get_resources(context, by_rank, status)
    type(tessera_context), intent(in) :: context
    type(tessera_resources), allocatable, intent(out) :: by_rank(:)
    integer, intent(out), optional :: status
    type(resource_list), target :: list
    integer :: ranks, ignored
    call tessera_inquire(context, ranks=ranks, status=ignored)
    allocate (list%by_rank(ranks))
    call conclude(c_context_resources(context%handle, c_funloc(keep_resources), c_loc(list)), status)
    call move_alloc(list%by_rank, by_rank)
  end subroutine

  subroutine keep_resources(found, user) bind(c, name="")
    type(c_resources), intent(in) :: found
    type(c_ptr), value :: user
    type(resource_list), pointer :: list
    type(c_ptr), pointer :: names(:)
    character(:), allocatable :: name
    integer :: k
    call c_f_pointer(user, list)
    associate (kept => list%by_rank(found%rank + 1))
      call read_text(found%host, kept%host)
      kept%threads = found%threads
      allocate (kept%gpus(found%gpus))
      do k = 1, found%gpus
        call c_f_pointer(found%gpu_names, names, [found%gpus])
        call read_text(names(k), name)
        kept%gpus(k) = name
      end do
    end associate
  end subroutine

  subroutine sum_statistics(context, sums, status)
    type(tessera_context), intent(in) :: context
    type(tessera_statistics), intent(out) :: sums
    integer, intent(out), optional :: status
    call conclude(c_context_statistics(context%handle, sums), status)
  end subroutine

  subroutine statistics_by_rank(context, by_rank, status)
    type(tessera_context), intent(in) :: context
    type(tessera_statistics), intent(out) :: by_rank(:)
    integer, intent(out), optional :: status
    call conclude(c_context_statistics_by_rank(context%handle, by_rank, wide(size(by_rank))), status)
  end subroutine

  subroutine tessera_reset_statistics(context, status)
    type(tessera_context), intent(in) :: context
    integer, intent(out), optional :: status
    call conclude(c_context_reset_statistics(context%handle), status)
  end subroutine

  subroutine tessera_start_trace(context, status)
    type(tessera_context), intent(in) :: context
    integer, intent(out), optional :: status
    call conclude(c_context_start_trace(context%handle), status)
  end subroutine

  ! Rank 0 gets the events of all ranks; the others get none.
  subroutine tessera_finish_trace(context, events, status)
    type(tessera_context), intent(in) :: context
    type(tessera_trace_event), allocatable, intent(out) :: events(:)
    integer, intent(out), optional :: status
    type(event_list), target :: list
    allocate (list%events(0))
    call conclude(c_context_finish_trace(context%handle, c_funloc(keep_event), c_loc(list)), status)
    call resize(list, list%count)
    call move_alloc(list%events, events)
  end subroutine

  subroutine keep_event(event, user) bind(c, name="")
    type(c_trace_event), intent(in) :: event
    type(c_ptr), value :: user
    type(event_list), pointer :: list
    call c_f_pointer(user, list)
    if (list%count == size(list%events, kind=c_int64_t)) call resize(list, 2 * list%count + 1)
    list%count = list%count + 1
    associate (kept => list%events(list%count))
      call read_text(event%name, kept%name)
      call read_text(event%lane, kept%lane)
      kept%rank = event%rank
      kept%start = event%start
      kept%end = event%end
    end associate
  end subroutine

  subroutine resize(list, room)
    type(event_list), intent(inout) :: list
    integer(c_int64_t), intent(in) :: room
    type(tessera_trace_event), allocatable :: events(:)
    allocate (events(room))
    events(:list%count) = list%events(:list%count)
    call move_alloc(events, list%events)
  end subroutine
end module tessera_monitoring

module tessera_dry_runs
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_constants
  use tessera_errors
  use tessera_types
  implicit none
  private
  public :: tessera_get_machine, tessera_create_dry_run, tessera_get_forecast

  abstract interface
    subroutine calls_on(dry_run)
      import
      type(tessera_context), intent(in) :: dry_run
    end subroutine
  end interface

  type :: held_work
    procedure(calls_on), pointer, nopass :: work
  end type

contains

  subroutine tessera_get_machine(context, machine, status)
    type(tessera_context), intent(in) :: context
    type(tessera_machine), intent(out) :: machine
    integer, intent(out), optional :: status
    call conclude(c_context_machine(context%handle, machine), status)
  end subroutine

  subroutine tessera_create_dry_run(dry_run, machine, status)
    type(tessera_context), intent(out) :: dry_run
    type(tessera_machine), intent(in) :: machine
    integer, intent(out), optional :: status
    call conclude(c_dry_run_create(machine, dry_run%handle), status)
  end subroutine

  subroutine tessera_get_forecast(dry_run, work, forecast, by_rank, status)
    type(tessera_context), intent(in) :: dry_run
    procedure(calls_on) :: work
    type(tessera_forecast), intent(out) :: forecast
    type(tessera_rank_forecast), intent(out), optional, contiguous, target :: by_rank(:)
    integer, intent(out), optional :: status
    type(held_work), target :: held
    type(c_ptr) :: shares
    integer :: ranks
    held%work => work
    ranks = 0
    if (present(by_rank)) ranks = size(by_rank)
    shares = c_null_ptr
    if (ranks > 0) shares = c_loc(by_rank)
    call conclude(c_dry_run_forecast(dry_run%handle, c_funloc(do_work), c_loc(held), forecast, shares, wide(ranks)), &
                  status)
  end subroutine

  integer(c_int) function do_work(dry_run, user) bind(c, name="")
    type(c_ptr), value :: dry_run, user
    type(held_work), pointer :: held
    call c_f_pointer(user, held)
    call held%work(tessera_context(dry_run))
    do_work = tessera_success
  end function
end module tessera_dry_runs

! A Fortran subroutine as the progress callback of C.
module tessera_progress
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  implicit none
  private
  public :: progress_listener, wrap_listener

  abstract interface
    subroutine progress_listener(step, fraction)
      import
      character(*), intent(in) :: step
      real(c_double), intent(in) :: fraction
    end subroutine
  end interface

  type :: held_listener
    procedure(progress_listener), pointer, nopass :: listener
    type(held_listener), pointer :: next
  end type

  ! A context may outlast its handle, so each subroutine is held once, until the program ends.
  type(held_listener), pointer :: listeners => null()

contains

  subroutine wrap_listener(listener, callback, user)
    procedure(progress_listener) :: listener
    type(c_funptr), intent(out) :: callback
    type(c_ptr), intent(out) :: user
    type(held_listener), pointer :: held
    held => listeners
    do while (associated(held))
      if (associated(held%listener, listener)) exit
      held => held%next
    end do
    if (.not. associated(held)) then
      allocate (held)
      held%listener => listener
      held%next => listeners
      listeners => held
    end if
    callback = c_funloc(tell_listener)
    user = c_loc(held)
  end subroutine

  subroutine tell_listener(step, fraction, user) bind(c, name="")
    type(c_ptr), value :: step, user
    real(c_double), value :: fraction
    type(held_listener), pointer :: held
    character(:), allocatable :: name
    call c_f_pointer(user, held)
    call read_text(step, name)
    call held%listener(name, fraction)
  end subroutine
end module tessera_progress

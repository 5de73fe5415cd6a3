module tessera_errors
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use tessera_arguments, only: read_text
  use tessera_c_api
  use tessera_constants
  implicit none
  private
  public :: tessera_version, tessera_status_name, tessera_error_message, tessera_error_index
  public :: conclude, refusal

contains

  function tessera_version() result(version)
    character(:), allocatable :: version
    call read_text(c_version(), version)
  end function

  function tessera_status_name(status) result(name)
    integer, intent(in) :: status
    character(:), allocatable :: name
    call read_text(c_status_name(status), name)
  end function

  function tessera_error_message() result(message)
    character(:), allocatable :: message
    call read_text(c_error_message(), message)
  end function

  integer function tessera_error_index()
    tessera_error_index = int(c_error_index())
  end function

  ! Hands the outcome of a call to a caller who asked for it, and stops any other at a failure.
  subroutine conclude(outcome, status)
    integer(c_int), intent(in) :: outcome
    integer, intent(out), optional :: status
    if (present(status)) then
      status = outcome
    else if (outcome /= tessera_success) then
      write (error_unit, "(2a)") "Tessera: ", tessera_error_message()
      flush (error_unit)
      error stop 1
    end if
  end subroutine

  ! The outcome of a check that only Fortran can make.
  integer(c_int) function refusal(message)
    character(*), intent(in) :: message
    refusal = c_set_error(tessera_error_invalid_argument, message // c_null_char)
  end function
end module tessera_errors

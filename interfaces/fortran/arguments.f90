! Between Fortran's arguments and C's.
module tessera_arguments
  use, intrinsic :: iso_c_binding
  use tessera_types, only: tessera_matrix
  implicit none
  private
  public :: given, flag, wide, from_zero, place_for, read_text

  interface
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! An absent option is 0, which is its default in C.
  pure integer(c_int) function given(option)
    integer, intent(in), optional :: option
    given = 0
    if (present(option)) given = option
  end function

  pure logical(c_bool) function flag(option)
    logical, intent(in), optional :: option
    flag = .false.
    if (present(option)) flag = logical(option, c_bool)
  end function

  pure integer(c_int64_t) function wide(length)
    integer, intent(in), optional :: length
    wide = int(given(length), c_int64_t)
  end function

  ! An absent position is the first.
  pure integer(c_int64_t) function from_zero(position)
    integer, intent(in), optional :: position
    from_zero = 0
    if (present(position)) from_zero = wide(position) - 1
  end function

  ! Where C is to put a matrix that the caller need not want. The actual argument must be a target.
  type(c_ptr) function place_for(matrix)
    type(tessera_matrix), intent(in), optional, target :: matrix
    place_for = c_null_ptr
    if (present(matrix)) place_for = c_loc(matrix%handle)
  end function

  subroutine read_text(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end subroutine
end module tessera_arguments

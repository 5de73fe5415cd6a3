! Dense matrices. The calls that take an array are in typed.inc.
module tessera_matrices
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_errors
  use tessera_types
  implicit none
  private
  public :: tessera_create, tessera_destroy, tessera_inquire, tessera_clone, tessera_block
  public :: tessera_set_block, tessera_load, tessera_save

  interface tessera_create
    module procedure create_matrix
  end interface
  interface tessera_destroy
    module procedure destroy_matrix
  end interface
  interface tessera_inquire
    module procedure inquire_matrix
  end interface

contains

  subroutine create_matrix(a, context, precision, rows, cols, tile, status)
    type(tessera_matrix), intent(out) :: a
    type(tessera_context), intent(in) :: context
    integer, intent(in) :: precision, rows, cols
    integer, intent(in), optional :: tile
    integer, intent(out), optional :: status
    call conclude(c_matrix_create(context%handle, precision, wide(rows), wide(cols), wide(tile), a%handle), status)
  end subroutine

  impure elemental subroutine destroy_matrix(a)
    type(tessera_matrix), intent(inout) :: a
    call c_matrix_destroy(a%handle)
    a%handle = c_null_ptr
  end subroutine

  subroutine inquire_matrix(a, rows, cols, tile, precision, status)
    type(tessera_matrix), intent(in) :: a
    integer, intent(out), optional :: rows, cols, tile, precision, status
    type(c_matrix_info) :: info
    call conclude(c_matrix_inquire(a%handle, info), status)
    if (present(rows)) rows = int(info%rows)
    if (present(cols)) cols = int(info%cols)
    if (present(tile)) tile = int(info%tile)
    if (present(precision)) precision = info%precision
  end subroutine

  subroutine tessera_clone(a, copy, status)
    type(tessera_matrix), intent(in) :: a
    type(tessera_matrix), intent(out) :: copy
    integer, intent(out), optional :: status
    call conclude(c_matrix_clone(a%handle, copy%handle), status)
  end subroutine

  subroutine tessera_block(a, row, col, rows, cols, copy, status)
    type(tessera_matrix), intent(in) :: a
    integer, intent(in) :: row, col, rows, cols
    type(tessera_matrix), intent(out) :: copy
    integer, intent(out), optional :: status
    call conclude(c_matrix_block(a%handle, from_zero(row), from_zero(col), wide(rows), wide(cols), copy%handle), &
                  status)
  end subroutine

  subroutine tessera_set_block(a, row, col, values, status)
    type(tessera_matrix), intent(inout) :: a
    integer, intent(in) :: row, col
    type(tessera_matrix), intent(in) :: values
    integer, intent(out), optional :: status
    call conclude(c_matrix_set_block(a%handle, from_zero(row), from_zero(col), values%handle), status)
  end subroutine

  ! As in an OPEN statement, blanks at the end of a path do not count.
  subroutine tessera_load(a, context, precision, path, triangle, status)
    type(tessera_matrix), intent(out) :: a
    type(tessera_context), intent(in) :: context
    integer, intent(in) :: precision
    character(*), intent(in) :: path
    integer, intent(in), optional :: triangle
    integer, intent(out), optional :: status
    call conclude(c_load(context%handle, trim(path) // c_null_char, precision, given(triangle), a%handle), status)
  end subroutine

  subroutine tessera_save(a, path, status)
    type(tessera_matrix), intent(in) :: a
    character(*), intent(in) :: path
    integer, intent(out), optional :: status
    call conclude(c_save(trim(path) // c_null_char, a%handle), status)
  end subroutine
end module tessera_matrices

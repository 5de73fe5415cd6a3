! A shift, and `alpha` and `beta` of tessera_add and tessera_multiply, may be integer, real or complex.
module tessera_arithmetic
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_errors
  use tessera_types
  implicit none
  private
  public :: tessera_add, tessera_multiply, tessera_hermitian_update, tessera_solve_triangular, tessera_norm
  public :: tessera_symmetrize, tessera_find_asymmetry, tessera_multiply_triangular, tessera_shift_diagonal
  public :: tessera_row_norms, tessera_column_norms, tessera_trace, tessera_dot

  character(*), parameter :: no_number = " must be of the default integer type, or of one of the four precisions"

contains

  ! B = alpha op(A) + beta B, where both default to 1.
  subroutine tessera_add(a, b, alpha, beta, op, status)
    type(tessera_matrix), intent(in) :: a
    type(tessera_matrix), intent(inout) :: b
    class(*), intent(in), optional :: alpha, beta
    integer, intent(in), optional :: op
    integer, intent(out), optional :: status
    type(c_scalar) :: x, y
    x%real = 1
    y%real = 1
    if (all([read_number(alpha, x), read_number(beta, y)])) then
      call conclude(c_add(x, given(op), a%handle, y, b%handle), status)
    else
      call conclude(refusal("alpha and beta" // no_number), status)
    end if
  end subroutine

  ! C = alpha op_a(A) op_b(B) + beta C, where alpha defaults to 1 and beta to 0.
  subroutine tessera_multiply(a, b, c, alpha, beta, op_a, op_b, status)
    type(tessera_matrix), intent(in) :: a, b
    type(tessera_matrix), intent(inout) :: c
    class(*), intent(in), optional :: alpha, beta
    integer, intent(in), optional :: op_a, op_b
    integer, intent(out), optional :: status
    type(c_scalar) :: x, y
    x%real = 1
    if (all([read_number(alpha, x), read_number(beta, y)])) then
      call conclude(c_multiply(x, given(op_a), a%handle, given(op_b), b%handle, y, c%handle), status)
    else
      call conclude(refusal("alpha and beta" // no_number), status)
    end if
  end subroutine

  ! C = alpha op(A) op(A)^H + beta C in one triangle, where alpha defaults to 1 and beta to 0.
  subroutine tessera_hermitian_update(a, c, alpha, beta, op, triangle, status)
    type(tessera_matrix), intent(in) :: a
    type(tessera_matrix), intent(inout) :: c
    real(c_double), intent(in), optional :: alpha, beta
    integer, intent(in), optional :: op, triangle
    integer, intent(out), optional :: status
    real(c_double) :: x, y
    x = 1
    y = 0
    if (present(alpha)) x = alpha
    if (present(beta)) y = beta
    call conclude(c_hermitian_update(x, given(op), a%handle, y, given(triangle), c%handle), status)
  end subroutine

  subroutine tessera_solve_triangular(a, b, triangle, side, diagonal, op, status)
    type(tessera_matrix), intent(in) :: a
    type(tessera_matrix), intent(inout) :: b
    integer, intent(in) :: triangle
    integer, intent(in), optional :: side, diagonal, op
    integer, intent(out), optional :: status
    call conclude(c_solve_triangular(given(side), triangle, given(diagonal), given(op), a%handle, b%handle), &
                  status)
  end subroutine

  subroutine tessera_multiply_triangular(a, b, triangle, side, diagonal, op, status)
    type(tessera_matrix), intent(in) :: a
    type(tessera_matrix), intent(inout) :: b
    integer, intent(in) :: triangle
    integer, intent(in), optional :: side, diagonal, op
    integer, intent(out), optional :: status
    call conclude(c_multiply_triangular(given(side), triangle, given(diagonal), given(op), a%handle, b%handle), &
                  status)
  end subroutine

  subroutine tessera_shift_diagonal(a, shift, status)
    type(tessera_matrix), intent(inout) :: a
    class(*), intent(in) :: shift
    integer, intent(out), optional :: status
    type(c_scalar) :: x
    if (read_number(shift, x)) then
      call conclude(c_matrix_shift_diagonal(a%handle, x), status)
    else
      call conclude(refusal("the shift" // no_number), status)
    end if
  end subroutine

  subroutine tessera_trace(a, trace, status)
    type(tessera_matrix), intent(in) :: a
    complex(c_double_complex), intent(out) :: trace
    integer, intent(out), optional :: status
    type(c_scalar) :: found
    call conclude(c_trace(a%handle, found), status)
    trace = cmplx(found%real, found%imag, c_double_complex)
  end subroutine

  ! The sum of conjg(A) * B, or with an op, the trace of op(A) B.
  subroutine tessera_dot(a, b, sum, op, status)
    type(tessera_matrix), intent(in) :: a, b
    complex(c_double_complex), intent(out) :: sum
    integer, intent(in), optional :: op
    integer, intent(out), optional :: status
    type(c_scalar) :: found
    call conclude(c_dot(given(op), a%handle, b%handle, found), status)
    sum = cmplx(found%real, found%imag, c_double_complex)
  end subroutine

  ! Their lengths, unless `which` names another norm.
  subroutine tessera_row_norms(a, norms, which, status)
    type(tessera_matrix), intent(in) :: a
    real(c_double), intent(out) :: norms(:)
    integer, intent(in), optional :: which
    integer, intent(out), optional :: status
    call conclude(c_row_norms(given(which), a%handle, norms, wide(size(norms))), status)
  end subroutine

  subroutine tessera_column_norms(a, norms, which, status)
    type(tessera_matrix), intent(in) :: a
    real(c_double), intent(out) :: norms(:)
    integer, intent(in), optional :: which
    integer, intent(out), optional :: status
    call conclude(c_column_norms(given(which), a%handle, norms, wide(size(norms))), status)
  end subroutine

  ! The Frobenius norm, unless `which` names another.
  subroutine tessera_norm(a, norm, which, status)
    type(tessera_matrix), intent(in) :: a
    real(c_double), intent(out) :: norm
    integer, intent(in), optional :: which
    integer, intent(out), optional :: status
    call conclude(c_norm(given(which), a%handle, norm), status)
  end subroutine

  subroutine tessera_symmetrize(a, source, symmetry, status)
    type(tessera_matrix), intent(inout) :: a
    integer, intent(in) :: source
    integer, intent(in), optional :: symmetry
    integer, intent(out), optional :: status
    call conclude(c_symmetrize(a%handle, source, given(symmetry)), status)
  end subroutine

  ! It gives (0, 0) if there is none.
  subroutine tessera_find_asymmetry(a, row, col, symmetry, status)
    type(tessera_matrix), intent(in) :: a
    integer, intent(out) :: row, col
    integer, intent(in), optional :: symmetry
    integer, intent(out), optional :: status
    integer(c_int64_t) :: found(2)
    found = -1
    call conclude(c_find_asymmetry(a%handle, given(symmetry), found(1), found(2)), status)
    row = int(found(1)) + 1
    col = int(found(2)) + 1
  end subroutine

  ! Leaves the scalar as it is if the value is absent, and is false if it is no number.
  logical function read_number(value, scalar)
    class(*), intent(in), optional :: value
    type(c_scalar), intent(inout) :: scalar
    read_number = .true.
    if (.not. present(value)) return
    select type (value)
    type is (integer)
      scalar = c_scalar(real(value, c_double))
    type is (real(c_float))
      scalar = c_scalar(real(value, c_double))
    type is (real(c_double))
      scalar = c_scalar(value)
    type is (complex(c_float_complex))
      scalar = c_scalar(real(value, c_double), real(aimag(value), c_double))
    type is (complex(c_double_complex))
      scalar = c_scalar(real(value), aimag(value))
    class default
      read_number = .false.
    end select
  end function
end module tessera_arithmetic

! Computing with structured matrices. The calls that make them are in typed.inc.
module tessera_structured_matrices
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_errors
  use tessera_types
  implicit none
  private
  public :: tessera_destroy, tessera_inquire, tessera_dense, tessera_log_det, tessera_solve
  public :: tessera_structured_multiply, tessera_factorize

  interface tessera_destroy
    module procedure destroy_structured
  end interface
  interface tessera_inquire
    module procedure inquire_structured
  end interface
  interface tessera_log_det
    module procedure log_det_of_structured
  end interface
  interface tessera_solve
    module procedure solve_structured
  end interface

contains

  impure elemental subroutine destroy_structured(a)
    type(tessera_structured), intent(inout) :: a
    call c_structured_destroy(a%handle)
    a%handle = c_null_ptr
  end subroutine

  subroutine inquire_structured(a, rows, precision, status)
    type(tessera_structured), intent(in) :: a
    integer, intent(out), optional :: rows, precision, status
    type(c_matrix_info) :: info
    call conclude(c_structured_inquire(a%handle, info), status)
    if (present(rows)) rows = int(info%rows)
    if (present(precision)) precision = info%precision
  end subroutine

  subroutine tessera_dense(a, dense, tile, status)
    type(tessera_structured), intent(in) :: a
    type(tessera_matrix), intent(out) :: dense
    integer, intent(in), optional :: tile
    integer, intent(out), optional :: status
    call conclude(c_structured_dense(a%handle, wide(tile), dense%handle), status)
  end subroutine

  subroutine log_det_of_structured(a, log_abs, sign, method, tolerance, skip_check, accuracy, status)
    type(tessera_structured), intent(in) :: a
    real(c_double), intent(out) :: log_abs
    complex(c_double_complex), intent(out), optional :: sign
    integer, intent(in), optional :: method
    real(c_double), intent(in), optional :: tolerance
    logical, intent(in), optional :: skip_check
    type(tessera_accuracy), intent(out), optional :: accuracy
    integer, intent(out), optional :: status
    type(c_scalar) :: phase
    type(tessera_accuracy) :: reported
    call conclude(c_structured_log_det(a%handle, options_of(method, tolerance, skip_check), log_abs, phase, reported), &
                  status)
    if (present(sign)) sign = cmplx(phase%real, phase%imag, c_double_complex)
    if (present(accuracy)) accuracy = reported
  end subroutine

  subroutine solve_structured(a, b, method, tolerance, skip_check, accuracy, status)
    type(tessera_structured), intent(in) :: a
    type(tessera_matrix), intent(inout) :: b
    integer, intent(in), optional :: method
    real(c_double), intent(in), optional :: tolerance
    logical, intent(in), optional :: skip_check
    type(tessera_accuracy), intent(out), optional :: accuracy
    integer, intent(out), optional :: status
    type(tessera_accuracy) :: reported
    call conclude(c_structured_solve(a%handle, options_of(method, tolerance, skip_check), b%handle, reported), status)
    if (present(accuracy)) accuracy = reported
  end subroutine

  subroutine tessera_factorize(a, factors, method, tolerance, status)
    type(tessera_structured), intent(in) :: a
    type(tessera_structured_factors), intent(out) :: factors
    integer, intent(in), optional :: method
    real(c_double), intent(in), optional :: tolerance
    integer, intent(out), optional :: status
    call conclude(c_structured_factorize(a%handle, options_of(method, tolerance), factors%handle), status)
  end subroutine

  subroutine tessera_structured_multiply(a, x, product, status)
    type(tessera_structured), intent(in) :: a
    type(tessera_matrix), intent(in) :: x
    type(tessera_matrix), intent(out) :: product
    integer, intent(out), optional :: status
    call conclude(c_structured_multiply(a%handle, x%handle, product%handle), status)
  end subroutine

  pure type(c_structured_options) function options_of(method, tolerance, skip_check) result(options)
    integer, intent(in), optional :: method
    real(c_double), intent(in), optional :: tolerance
    logical, intent(in), optional :: skip_check
    options = c_structured_options(given(method), flag(skip_check))
    if (present(tolerance)) options%tolerance = tolerance
  end function
end module tessera_structured_matrices

! The kept elimination of a structured matrix. Its inverse's diagonal is in typed.inc.
module tessera_kept_eliminations
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_errors
  use tessera_types
  implicit none
  private
  public :: tessera_destroy, tessera_log_det, tessera_solve, tessera_trace_of_solution
  public :: tessera_multiply_by_lower, tessera_solve_with_lower

  interface tessera_destroy
    module procedure destroy_structured_factors
  end interface
  interface tessera_log_det
    module procedure log_det_of_structured_factors
  end interface
  interface tessera_solve
    module procedure solve_with_structured_factors
  end interface

contains

  impure elemental subroutine destroy_structured_factors(factors)
    type(tessera_structured_factors), intent(inout) :: factors
    call c_structured_factors_destroy(factors%handle)
    factors%handle = c_null_ptr
  end subroutine

  subroutine log_det_of_structured_factors(factors, log_abs, sign, accuracy, status)
    type(tessera_structured_factors), intent(in) :: factors
    real(c_double), intent(out) :: log_abs
    complex(c_double_complex), intent(out), optional :: sign
    type(tessera_accuracy), intent(out), optional :: accuracy
    integer, intent(out), optional :: status
    type(c_scalar) :: phase
    type(tessera_accuracy) :: reported
    call conclude(c_structured_factors_log_det(factors%handle, log_abs, phase, reported), status)
    if (present(sign)) sign = cmplx(phase%real, phase%imag, c_double_complex)
    if (present(accuracy)) accuracy = reported
  end subroutine

  subroutine solve_with_structured_factors(factors, b, accuracy, status)
    type(tessera_structured_factors), intent(in) :: factors
    type(tessera_matrix), intent(inout) :: b
    type(tessera_accuracy), intent(out), optional :: accuracy
    integer, intent(out), optional :: status
    type(tessera_accuracy) :: reported
    call conclude(c_structured_factors_solve(factors%handle, b%handle, reported), status)
    if (present(accuracy)) accuracy = reported
  end subroutine

  subroutine tessera_trace_of_solution(factors, s, trace, status)
    type(tessera_structured_factors), intent(in) :: factors
    type(tessera_structured), intent(in) :: s
    complex(c_double_complex), intent(out) :: trace
    integer, intent(out), optional :: status
    type(c_scalar) :: found
    call conclude(c_structured_factors_trace_of_solution(factors%handle, s%handle, found), status)
    trace = cmplx(found%real, found%imag, c_double_complex)
  end subroutine

  subroutine tessera_multiply_by_lower(factors, x, status)
    type(tessera_structured_factors), intent(in) :: factors
    type(tessera_matrix), intent(inout) :: x
    integer, intent(out), optional :: status
    call conclude(c_structured_factors_multiply_by_lower(factors%handle, x%handle), status)
  end subroutine

  subroutine tessera_solve_with_lower(factors, x, status)
    type(tessera_structured_factors), intent(in) :: factors
    type(tessera_matrix), intent(inout) :: x
    integer, intent(out), optional :: status
    call conclude(c_structured_factors_solve_with_lower(factors%handle, x%handle), status)
  end subroutine
end module tessera_kept_eliminations

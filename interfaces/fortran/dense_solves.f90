! Solves and determinants of a dense matrix in one call.
module tessera_dense_solves
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_errors
  use tessera_types
  implicit none
  private
  public :: tessera_solve, tessera_log_det

  interface tessera_solve
    module procedure solve_dense
  end interface
  interface tessera_log_det
    module procedure log_det_of_dense
  end interface

contains

  subroutine solve_dense(a, b, method, report, status, cutoff)
    type(tessera_matrix), intent(in) :: a
    type(tessera_matrix), intent(inout) :: b
    integer, intent(in), optional :: method
    type(tessera_dense_report), intent(out), optional :: report
    integer, intent(out), optional :: status
    real(c_double), intent(in), optional :: cutoff
    type(c_dense_options) :: options
    type(tessera_dense_report) :: reported
    options%method = given(method)
    if (present(cutoff)) options%cutoff = cutoff
    call conclude(c_solve(a%handle, b%handle, options, reported), status)
    if (present(report)) report = reported
  end subroutine

  subroutine log_det_of_dense(a, log_abs, sign, method, report, status)
    type(tessera_matrix), intent(in) :: a
    real(c_double), intent(out) :: log_abs
    complex(c_double_complex), intent(out), optional :: sign
    integer, intent(in), optional :: method
    type(tessera_dense_report), intent(out), optional :: report
    integer, intent(out), optional :: status
    type(c_scalar) :: phase
    type(tessera_dense_report) :: reported
    call conclude(c_log_det(a%handle, c_dense_options(given(method)), log_abs, phase, reported), status)
    if (present(sign)) sign = cmplx(phase%real, phase%imag, c_double_complex)
    if (present(report)) report = reported
  end subroutine
end module tessera_dense_solves

! Solves and determinants of a dense matrix in one call.
module tessera_dense_solves
  use, intrinsic :: iso_c_binding
  use tessera_arguments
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

  type, bind(c) :: c_options
    integer(c_int) :: method
    integer(c_int64_t) :: reserved(8) = 0
  end type

  interface
    integer(c_int) function c_solve(a, b, options, report) bind(c, name="tessera_solve")
      import
      type(c_ptr), value :: a, b
      type(c_options), intent(in) :: options
      type(tessera_dense_report), intent(inout) :: report
    end function

    integer(c_int) function c_log_det(a, options, log_abs, sign, report) bind(c, name="tessera_log_det")
      import
      type(c_ptr), value :: a
      type(c_options), intent(in) :: options
      real(c_double), intent(out) :: log_abs
      type(c_scalar), intent(inout) :: sign
      type(tessera_dense_report), intent(inout) :: report
    end function
  end interface

contains

  subroutine solve_dense(a, b, method, report, status)
    type(tessera_matrix), intent(in) :: a
    type(tessera_matrix), intent(inout) :: b
    integer, intent(in), optional :: method
    type(tessera_dense_report), intent(out), optional :: report
    integer, intent(out), optional :: status
    type(tessera_dense_report) :: reported
    call conclude(c_solve(a%handle, b%handle, c_options(given(method)), reported), status)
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
    call conclude(c_log_det(a%handle, c_options(given(method)), log_abs, phase, reported), status)
    if (present(sign)) sign = cmplx(phase%re, phase%im, c_double_complex)
    if (present(report)) report = reported
  end subroutine
end module tessera_dense_solves

! The factorizations, and what their factors give. The calls that take an array of numbers are in typed.inc.
module tessera_factorizations
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_errors
  use tessera_types
  implicit none
  private
  public :: tessera_cholesky, tessera_lu, tessera_qr, tessera_ldl, tessera_bidiagonal, tessera_polar
  public :: tessera_cholesky_from_factor, tessera_lu_from_factors, tessera_least_squares, tessera_destroy
  public :: tessera_solve, tessera_inverse, tessera_log_det, tessera_rcond, tessera_growth, tessera_extract
  public :: tessera_apply, tessera_dependent_column, tessera_zero_pivot, tessera_permutation, tessera_pivots
  public :: tessera_inertia, tessera_solve_mixed, tessera_set_safeguards
  public :: tessera_update_factors, tessera_downdate_factors, tessera_extend_factors

  interface tessera_destroy
    module procedure destroy_factors
  end interface
  interface tessera_solve
    module procedure solve_with_factors
  end interface
  interface tessera_log_det
    module procedure log_det_of_factors
  end interface

contains

  subroutine tessera_cholesky(a, factors, triangle, scaling, status)
    type(tessera_matrix), intent(inout) :: a
    type(tessera_factors), intent(out) :: factors
    integer, intent(in), optional :: triangle, scaling
    integer, intent(out), optional :: status
    call conclude(c_cholesky(a%handle, c_factor_options(given(scaling), given(triangle)), factors%handle), &
                  status)
  end subroutine

  subroutine tessera_lu(a, factors, scaling, status, safeguards)
    type(tessera_matrix), intent(inout) :: a
    type(tessera_factors), intent(out) :: factors
    integer, intent(in), optional :: scaling, safeguards
    integer, intent(out), optional :: status
    call conclude(c_lu(a%handle, c_factor_options(given(scaling), safeguards=given(safeguards)), factors%handle), &
                  status)
  end subroutine

  subroutine tessera_qr(a, factors, scaling, status)
    type(tessera_matrix), intent(inout) :: a
    type(tessera_factors), intent(out) :: factors
    integer, intent(in), optional :: scaling
    integer, intent(out), optional :: status
    call conclude(c_qr(a%handle, c_factor_options(given(scaling)), factors%handle), status)
  end subroutine

  subroutine tessera_ldl(a, factors, triangle, symmetry, pivoting, scaling, status)
    type(tessera_matrix), intent(inout) :: a
    type(tessera_factors), intent(out) :: factors
    integer, intent(in), optional :: triangle, symmetry, pivoting, scaling
    integer, intent(out), optional :: status
    type(c_factor_options) :: options
    options = c_factor_options(given(scaling), given(triangle), given(symmetry), given(pivoting))
    call conclude(c_ldl(a%handle, options, factors%handle), status)
  end subroutine

  subroutine tessera_bidiagonal(a, factors, status)
    type(tessera_matrix), intent(inout) :: a
    type(tessera_factors), intent(out) :: factors
    integer, intent(out), optional :: status
    call conclude(c_bidiagonal(a%handle, c_factor_options(), factors%handle), status)
  end subroutine

  subroutine tessera_polar(a, u, h, upper_triangular, perturbation, report, status)
    type(tessera_matrix), intent(inout) :: a
    type(tessera_matrix), intent(out), target :: u
    type(tessera_matrix), intent(out), optional, target :: h
    logical, intent(in), optional :: upper_triangular
    real(c_double), intent(in), optional :: perturbation
    type(tessera_polar_report), intent(out), optional :: report
    integer, intent(out), optional :: status
    type(c_polar_options) :: options
    type(tessera_polar_report) :: reported
    options = c_polar_options(flag(upper_triangular), flag(present(perturbation)))
    if (present(perturbation)) options%perturbation = perturbation
    call conclude(c_polar(a%handle, options, place_for(u), place_for(h), reported), status)
    if (present(report)) report = reported
  end subroutine

  subroutine tessera_cholesky_from_factor(packed, triangle, norm, factors, status)
    type(tessera_matrix), intent(inout) :: packed
    integer, intent(in) :: triangle
    real(c_double), intent(in) :: norm
    type(tessera_factors), intent(out) :: factors
    integer, intent(out), optional :: status
    call conclude(c_cholesky_from_factor(packed%handle, triangle, norm, factors%handle), status)
  end subroutine

  subroutine tessera_lu_from_factors(packed, pivots, norm, factors, status)
    type(tessera_matrix), intent(inout) :: packed
    integer, intent(in) :: pivots(:)
    real(c_double), intent(in) :: norm
    type(tessera_factors), intent(out) :: factors
    integer, intent(out), optional :: status
    call conclude(c_lu_from_factors(packed%handle, int(pivots, c_int64_t), wide(size(pivots)), norm, &
                                    factors%handle), status)
  end subroutine

  subroutine tessera_least_squares(a, b, x, status)
    type(tessera_matrix), intent(inout) :: a
    type(tessera_matrix), intent(in) :: b
    type(tessera_matrix), intent(out) :: x
    integer, intent(out), optional :: status
    call conclude(c_least_squares(a%handle, b%handle, c_factor_options(), x%handle), status)
  end subroutine

  subroutine tessera_solve_mixed(a, b, report, status)
    type(tessera_matrix), intent(in) :: a
    type(tessera_matrix), intent(inout) :: b
    type(tessera_mixed_report), intent(out), optional :: report
    integer, intent(out), optional :: status
    type(tessera_mixed_report) :: reported
    call conclude(c_solve_mixed(a%handle, b%handle, c_factor_options(), reported), status)
    if (present(report)) report = reported
  end subroutine

  impure elemental subroutine destroy_factors(factors)
    type(tessera_factors), intent(inout) :: factors
    call c_factors_destroy(factors%handle)
    factors%handle = c_null_ptr
  end subroutine

  subroutine tessera_set_safeguards(factors, safeguards, status)
    type(tessera_factors), intent(inout) :: factors
    integer, intent(in) :: safeguards
    integer, intent(out), optional :: status
    call conclude(c_factors_set_safeguards(factors%handle, safeguards), status)
  end subroutine

  subroutine solve_with_factors(factors, b, op, status)
    type(tessera_factors), intent(in) :: factors
    type(tessera_matrix), intent(inout) :: b
    integer, intent(in), optional :: op
    integer, intent(out), optional :: status
    call conclude(c_factors_solve(factors%handle, given(op), b%handle), status)
  end subroutine

  subroutine tessera_update_factors(factors, v, status)
    type(tessera_factors), intent(inout) :: factors
    type(tessera_matrix), intent(in) :: v
    integer, intent(out), optional :: status
    call conclude(c_factors_update(factors%handle, v%handle), status)
  end subroutine

  subroutine tessera_downdate_factors(factors, v, status)
    type(tessera_factors), intent(inout) :: factors
    type(tessera_matrix), intent(in) :: v
    integer, intent(out), optional :: status
    call conclude(c_factors_downdate(factors%handle, v%handle), status)
  end subroutine

  subroutine tessera_extend_factors(factors, b, c, triangle, status)
    type(tessera_factors), intent(inout) :: factors
    type(tessera_matrix), intent(in) :: b, c
    integer, intent(in), optional :: triangle
    integer, intent(out), optional :: status
    call conclude(c_factors_extend(factors%handle, b%handle, c%handle, given(triangle)), status)
  end subroutine

  subroutine tessera_inverse(factors, inverse, status)
    type(tessera_factors), intent(in) :: factors
    type(tessera_matrix), intent(out) :: inverse
    integer, intent(out), optional :: status
    call conclude(c_factors_inverse(factors%handle, inverse%handle), status)
  end subroutine

  subroutine log_det_of_factors(factors, log_abs, sign, status)
    type(tessera_factors), intent(in) :: factors
    real(c_double), intent(out) :: log_abs
    complex(c_double_complex), intent(out), optional :: sign
    integer, intent(out), optional :: status
    type(c_scalar) :: phase
    call conclude(c_factors_log_det(factors%handle, log_abs, phase), status)
    if (present(sign)) sign = cmplx(phase%real, phase%imag, c_double_complex)
  end subroutine

  subroutine tessera_rcond(factors, rcond, status)
    type(tessera_factors), intent(in) :: factors
    real(c_double), intent(out) :: rcond
    integer, intent(out), optional :: status
    call conclude(c_factors_rcond(factors%handle, rcond), status)
  end subroutine

  subroutine tessera_growth(factors, growth, status)
    type(tessera_factors), intent(in) :: factors
    real(c_double), intent(out) :: growth
    integer, intent(out), optional :: status
    call conclude(c_factors_growth(factors%handle, growth), status)
  end subroutine

  subroutine tessera_extract(factors, which, copy, status)
    type(tessera_factors), intent(in) :: factors
    integer, intent(in) :: which
    type(tessera_matrix), intent(out) :: copy
    integer, intent(out), optional :: status
    call conclude(c_factors_extract(factors%handle, which, copy%handle), status)
  end subroutine

  subroutine tessera_apply(factors, which, c, side, op, status)
    type(tessera_factors), intent(in) :: factors
    integer, intent(in) :: which
    type(tessera_matrix), intent(inout) :: c
    integer, intent(in), optional :: side, op
    integer, intent(out), optional :: status
    call conclude(c_factors_apply(factors%handle, which, given(side), given(op), c%handle), status)
  end subroutine

  subroutine tessera_dependent_column(factors, column, status)
    type(tessera_factors), intent(in) :: factors
    integer, intent(out) :: column
    integer, intent(out), optional :: status
    integer(c_int64_t) :: found
    found = 0
    call conclude(c_factors_dependent_column(factors%handle, found), status)
    column = int(found)
  end subroutine

  subroutine tessera_zero_pivot(factors, pivot, status)
    type(tessera_factors), intent(in) :: factors
    integer, intent(out) :: pivot
    integer, intent(out), optional :: status
    integer(c_int64_t) :: found
    found = 0
    call conclude(c_factors_zero_pivot(factors%handle, found), status)
    pivot = int(found)
  end subroutine

  subroutine tessera_permutation(factors, permutation, status)
    type(tessera_factors), intent(in) :: factors
    integer, intent(out) :: permutation(:)
    integer, intent(out), optional :: status
    integer(c_int64_t), allocatable :: rows(:)
    allocate (rows(size(permutation)), source=-1_c_int64_t)
    call conclude(c_factors_permutation(factors%handle, rows, wide(size(rows))), status)
    permutation = int(rows) + 1
  end subroutine

  subroutine tessera_pivots(factors, pivots, status)
    type(tessera_factors), intent(in) :: factors
    integer, intent(out) :: pivots(:)
    integer, intent(out), optional :: status
    integer(c_int64_t), allocatable :: rows(:)
    allocate (rows(size(pivots)), source=0_c_int64_t)
    call conclude(c_factors_pivots(factors%handle, rows, wide(size(rows))), status)
    pivots = int(rows)
  end subroutine

  subroutine tessera_inertia(factors, positive, negative, zero, status)
    type(tessera_factors), intent(in) :: factors
    integer, intent(out), optional :: positive, negative, zero, status
    integer(c_int64_t) :: counts(3)
    counts = 0
    call conclude(c_factors_inertia(factors%handle, counts(1), counts(2), counts(3)), status)
    if (present(positive)) positive = int(counts(1))
    if (present(negative)) negative = int(counts(2))
    if (present(zero)) zero = int(counts(3))
  end subroutine
end module tessera_factorizations

! The C functions behind factorizations.f90. Each has an interface of its own, because gfortran 12 loses
! `value` in one that `procedure(...), bind(c)` shares.
module tessera_factorizations_in_c
  use, intrinsic :: iso_c_binding
  use tessera_arguments, only: c_scalar
  use tessera_types, only: tessera_mixed_report, tessera_polar_report
  implicit none
  public

  type, bind(c) :: c_factor_options
    integer(c_int) :: scaling = 0, triangle = 0, symmetry = 0, pivoting = 0, safeguards = 0
    integer(c_int64_t) :: reserved(7) = 0
  end type

  type, bind(c) :: c_polar_options
    logical(c_bool) :: upper_triangular, has_perturbation
    real(c_double) :: perturbation = 0
    integer(c_int64_t) :: reserved(8) = 0
  end type

  interface
    integer(c_int) function c_cholesky(a, options, factors) bind(c, name="tessera_cholesky")
      import
      type(c_ptr), value :: a
      type(c_factor_options), intent(in) :: options
      type(c_ptr), intent(inout) :: factors
    end function

    integer(c_int) function c_lu(a, options, factors) bind(c, name="tessera_lu")
      import
      type(c_ptr), value :: a
      type(c_factor_options), intent(in) :: options
      type(c_ptr), intent(inout) :: factors
    end function

    integer(c_int) function c_qr(a, options, factors) bind(c, name="tessera_qr")
      import
      type(c_ptr), value :: a
      type(c_factor_options), intent(in) :: options
      type(c_ptr), intent(inout) :: factors
    end function

    integer(c_int) function c_ldl(a, options, factors) bind(c, name="tessera_ldl")
      import
      type(c_ptr), value :: a
      type(c_factor_options), intent(in) :: options
      type(c_ptr), intent(inout) :: factors
    end function

    integer(c_int) function c_bidiagonal(a, options, factors) bind(c, name="tessera_bidiagonal")
      import
      type(c_ptr), value :: a
      type(c_factor_options), intent(in) :: options
      type(c_ptr), intent(inout) :: factors
    end function

    integer(c_int) function c_rcond(factors, answer) bind(c, name="tessera_factors_rcond")
      import
      type(c_ptr), value :: factors
      real(c_double), intent(out) :: answer
    end function

    integer(c_int) function c_growth(factors, answer) bind(c, name="tessera_factors_growth")
      import
      type(c_ptr), value :: factors
      real(c_double), intent(out) :: answer
    end function

    integer(c_int) function c_dependent_column(factors, answer) &
        bind(c, name="tessera_factors_dependent_column")
      import
      type(c_ptr), value :: factors
      integer(c_int64_t), intent(inout) :: answer
    end function

    integer(c_int) function c_zero_pivot(factors, answer) bind(c, name="tessera_factors_zero_pivot")
      import
      type(c_ptr), value :: factors
      integer(c_int64_t), intent(inout) :: answer
    end function

    integer(c_int) function c_permutation(factors, answer, count) bind(c, name="tessera_factors_permutation")
      import
      type(c_ptr), value :: factors
      integer(c_int64_t), intent(inout) :: answer(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function c_pivots(factors, answer, count) bind(c, name="tessera_factors_pivots")
      import
      type(c_ptr), value :: factors
      integer(c_int64_t), intent(inout) :: answer(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function c_polar(a, options, u, h, report) bind(c, name="tessera_polar")
      import
      type(c_ptr), value :: a, h
      type(c_polar_options), intent(in) :: options
      type(c_ptr), intent(inout) :: u
      type(tessera_polar_report), intent(inout) :: report
    end function

    integer(c_int) function c_cholesky_from_factor(packed, triangle, norm, factors) &
        bind(c, name="tessera_cholesky_from_factor")
      import
      type(c_ptr), value :: packed
      integer(c_int), value :: triangle
      real(c_double), value :: norm
      type(c_ptr), intent(inout) :: factors
    end function

    integer(c_int) function c_lu_from_factors(packed, pivots, count, norm, factors) &
        bind(c, name="tessera_lu_from_factors")
      import
      type(c_ptr), value :: packed
      integer(c_int64_t), intent(in) :: pivots(*)
      integer(c_int64_t), value :: count
      real(c_double), value :: norm
      type(c_ptr), intent(inout) :: factors
    end function

    integer(c_int) function c_least_squares(a, b, options, x) bind(c, name="tessera_least_squares")
      import
      type(c_ptr), value :: a, b
      type(c_factor_options), intent(in) :: options
      type(c_ptr), intent(inout) :: x
    end function

    integer(c_int) function c_solve_mixed(a, b, options, report) bind(c, name="tessera_solve_mixed")
      import
      type(c_ptr), value :: a, b
      type(c_factor_options), intent(in) :: options
      type(tessera_mixed_report), intent(inout) :: report
    end function

    subroutine c_destroy(factors) bind(c, name="tessera_factors_destroy")
      import
      type(c_ptr), value :: factors
    end subroutine

    integer(c_int) function c_set_safeguards(factors, safeguards) bind(c, name="tessera_factors_set_safeguards")
      import
      type(c_ptr), value :: factors
      integer(c_int), value :: safeguards
    end function

    integer(c_int) function c_solve(factors, op, b) bind(c, name="tessera_factors_solve")
      import
      type(c_ptr), value :: factors, b
      integer(c_int), value :: op
    end function

    integer(c_int) function c_inverse(factors, inverse) bind(c, name="tessera_factors_inverse")
      import
      type(c_ptr), value :: factors
      type(c_ptr), intent(inout) :: inverse
    end function

    integer(c_int) function c_log_det(factors, log_abs, sign) bind(c, name="tessera_factors_log_det")
      import
      type(c_ptr), value :: factors
      real(c_double), intent(out) :: log_abs
      type(c_scalar), intent(inout) :: sign
    end function

    integer(c_int) function c_extract(factors, which, copy) bind(c, name="tessera_factors_extract")
      import
      type(c_ptr), value :: factors
      integer(c_int), value :: which
      type(c_ptr), intent(inout) :: copy
    end function

    integer(c_int) function c_apply(factors, which, side, op, c) bind(c, name="tessera_factors_apply")
      import
      type(c_ptr), value :: factors, c
      integer(c_int), value :: which, side, op
    end function

    integer(c_int) function c_inertia(factors, positive, negative, zero) &
        bind(c, name="tessera_factors_inertia")
      import
      type(c_ptr), value :: factors
      integer(c_int64_t), intent(inout) :: positive, negative, zero
    end function
  end interface
end module tessera_factorizations_in_c

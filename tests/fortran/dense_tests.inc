  subroutine check_determinant(factors, expected_sign, expected_log, what)
    type(tessera_factors), intent(in) :: factors
    SCALAR, intent(in) :: expected_sign
    real(dp), intent(in) :: expected_log
    character(*), intent(in) :: what
    complex(dp) :: sign
    real(dp) :: log_abs
    call tessera_log_det(factors, log_abs, sign)
    call check(abs(sign - expected_sign) < tolerance .and. abs(log_abs - expected_log) < tolerance, what)
  end subroutine

  subroutine cholesky_and_ldl()
    SCALAR :: signs(n, n)
    real(dp) :: rcond, growth
    integer :: k, counts(3)
    call make(a, minimum * transpose(abs(ones)))
    call tessera_cholesky(a, f(1), triangle=tessera_upper)
    call check_close(factor(f(1), tessera_factor_l), ones, "L of Cholesky")
    call tessera_extract(f(1), tessera_factor_packed, x(1))
    call tessera_cholesky_from_factor(x(1), tessera_upper, n * (n + 1) / 2d0, f(2))
    call tessera_inverse(f(2), x(2))
    call check_matrix(x(2), inverse, "an inverse from an adopted factor")
    call tessera_rcond(f(2), rcond)
    call check(rcond * 2 * n * (n + 1) > 0.999 .and. rcond * 2 * n * (n + 1) < 3, "a condition estimate")
    call tessera_destroy(f)

    signs = diagonal([(merge(-1.0_wp, 1.0_wp, mod(k, 3) == 1), k = 1, n)])
    call make(a, matmul(ones, matmul(signs, transpose(ones))) * transpose(abs(ones)))
    call tessera_ldl(a, f(1), tessera_upper, tessera_symmetric, tessera_pivoting_none, tessera_scaling_none)
    call check_close(factor(f(1), tessera_factor_l), ones, "L of LDL")
    call check_close(factor(f(1), tessera_factor_d), signs, "D of LDL")
    call make(a, signs)
    call tessera_ldl(a, f(2))
    call tessera_inertia(f(2), counts(1), counts(2), counts(3))
    call tessera_growth(f(2), growth)
    call check(all(counts == [7, 4, 0]) .and. abs(growth - 1) < tolerance, "inertia and growth")
  end subroutine

  subroutine lu()
    integer :: k, permutation(n), pivots(n)
    real(dp) :: rcond
    call make(a, shift)
    call tessera_lu(a, f(1))
    call tessera_permutation(f(1), permutation)
    call tessera_pivots(f(1), pivots)
    call check(all(permutation == [(k, k = 2, n), 1]) .and. all(pivots == [(k, k = 2, n), n]), "pivots")
    call check_close(factor(f(1), tessera_factor_u), shift(permutation, :), "U of LU")
    call check_determinant(f(1), phase(n * (n + 1) / 2), log_gamma(n + 1d0), "a determinant by LU")

    call tessera_extract(f(1), tessera_factor_packed, x(1))
    call tessera_lu_from_factors(x(1), pivots, dble(n), f(2))
    call make(b, matmul(adjoint(shift), numbered(:, :2)))
    call tessera_solve(f(2), b, tessera_op_adjoint)
    call check_matrix(b, numbered(:, :2), "an adjoint solve with adopted factors")

    call make(a, shift)
    call tessera_lu(a, f(3), scaling=tessera_scaling_equilibrate)
    call tessera_rcond(f(3), rcond)
    call check(rcond > 0.25, "equilibration")
  end subroutine

  subroutine solves_in_one_call()
    type(tessera_dense_report) :: report
    SCALAR :: barely_regular(2, 2)
    real(dp) :: log_abs
    integer :: status
    call make(a, shift)
    call make(b, matmul(shift, numbered(:, :2)))
    call tessera_solve(a, b, report=report)
    call check_matrix(b, numbered(:, :2), "a solve in one call")
    call check(report%method == tessera_method_lu .and. report%error_bound < tolerance, "its report")
    call tessera_log_det(a, log_abs, method=tessera_method_qr, report=report)
    call check(abs(log_abs - log_gamma(n + 1d0)) < tolerance .and. report%method == tessera_method_qr .and. &
               report%rcond > 0.1 .and. .not. report%singular, "a determinant in one call")

    barely_regular = 1
    barely_regular(2, 2) = 1 + epsilon(1.0_wp)
    call make(a, barely_regular)
    call make(b, eye(:2, :1))
    call tessera_lu(a, f(1), safeguards=tessera_safeguards_off)
    call tessera_solve(f(1), b, status=status)
    call check(status == tessera_success, "a solve without safeguards")
    call tessera_set_safeguards(f(1), tessera_safeguards_on)
    call tessera_solve(f(1), b, status=status)
    call check(status == tessera_error_singular, "a solve with them")
  end subroutine

  subroutine mixed()
    type(tessera_mixed_report) :: report
    integer :: status
    call make(a, minimum)
    ! Single precision would find whole numbers exactly, with no iteration.
    call make(b, matmul(minimum, numbered(:, :2) / 3))
    call tessera_solve_mixed(a, b, report, status)
    if (wp /= dp) then
      call check_refusal(status, "double precision")
      return
    end if
    call check_matrix(b, numbered(:, :2) / 3, "a mixed-precision solve")
    call check(status == 0 .and. report%iterations > 0 .and. .not. report%fell_back, "its report")
    call make(a, 1 + eye * 2.0_wp**(-30))
    call tessera_solve_mixed(a, b, report)
    call check(report%fell_back .and. report%rcond > 1d-11 .and. report%rcond < 1d-9, "a fallback")
  end subroutine

  subroutine qr()
    SCALAR :: tau(narrow), q(n, narrow)
    call make(a, ones(:, :narrow))
    call tessera_qr(a, f(1))
    q = factor(f(1), tessera_factor_thin_q)
    call check_close(matmul(q, factor(f(1), tessera_factor_r)), ones(:, :narrow), "Q R")
    call tessera_extract(f(1), tessera_factor_q, x(1))
    call tessera_apply(f(1), tessera_factor_q, x(1), tessera_right, tessera_op_adjoint)
    call check_matrix(x(1), eye, "Q times its adjoint")

    call tessera_tau(f(1), tau)
    call check(abs(tau(1) - 1 - 1 / sqrt(real(n, wp))) < tolerance, "tau")
    call tessera_extract(f(1), tessera_factor_packed, x(2))
    call tessera_qr_from_factors(x(2), tau, f(2))
    call make(a, ones(:, :narrow))
    call make(b, matmul(ones(:, :narrow), numbered(:narrow, :2)))
    call tessera_least_squares(a, b, x(3))
    call tessera_solve(f(2), b)
    call check_matrix(x(3), numbered(:narrow, :2), "least squares")
    call check_matrix(b, numbered(:narrow, :2), "a solve with adopted reflectors")
  end subroutine

  subroutine bidiagonal()
    SCALAR :: middle(narrow, narrow), q(n, narrow)
    real(wp) :: d(narrow), e(narrow - 1)
    integer :: triangle
    call make(a, ones(:, :narrow))
    call tessera_bidiagonal(a, f(1))
    call tessera_diagonals(f(1), d, e, triangle)
    call check(triangle == tessera_upper, "the side of a bidiagonal form")
    middle = diagonal(d)
    middle(:narrow - 1, 2:) = middle(:narrow - 1, 2:) + diagonal(e)
    q = factor(f(1), tessera_factor_thin_q)
    call make(b, matmul(q, middle))
    call tessera_apply(f(1), tessera_factor_p, b, tessera_right, tessera_op_adjoint)
    call check_matrix(b, ones(:, :narrow), "Q B and the adjoint of P")
    call check_close(matmul(ones(:, :narrow), factor(f(1), tessera_factor_thin_p)), matmul(q, middle), "A P")
  end subroutine

  subroutine eigenvalues()
    SCALAR :: v(n, n)
    real(wp) :: values(n), expected(n)
    integer, allocatable :: clusters(:)
    integer :: k
    expected = [(2 - 2 * cos(acos(-1d0) * (2 * k - 1) / (2 * n + 1)), k = 1, n)]
    call make(a, inverse * transpose(abs(ones)))
    call tessera_eig(a, values, triangle=tessera_upper)
    call check(all(abs(values - expected) < tolerance), "eigenvalues")
    call make(a, inverse)
    call tessera_eig(a, values, x(1))
    v = entries_of(x(1))
    call check_close(matmul(adjoint(v), matmul(inverse, v)), diagonal(expected), "eigenvectors")

    call make(a, eye)
    call make(b, minimum)
    call tessera_eig(a, values, b=b)
    call check(all(abs(values - expected) < tolerance), "generalized eigenvalues")
    call make(a, diagonal([real(wp) :: 1, 4, 2, 6]))
    call make(b, diagonal([real(wp) :: 1, 2, 1, 2]))
    call tessera_eig(a, values(:4), x(2), b, clusters=clusters)
    call check(all(abs(values(:4) - [1, 2, 2, 3]) < tolerance) .and. all(clusters == [1, 2, 2, 4]), &
               "clusters")
    call parts_of_a_spectrum(expected)
  end subroutine

  subroutine parts_of_a_spectrum(expected)
    real(wp), intent(in) :: expected(n)
    real(wp) :: values(n)
    type(tessera_factors) :: metric
    integer :: found, status
    call make(a, inverse)
    call tessera_eig(a, values(:2), x(3), highest=2)
    call check(all(abs(values(:2) - expected(n - 1:)) < tolerance), "the highest eigenvalues")
    call make(a, inverse)
    call tessera_eig(a, values, interval=[0d0, expected(2) + 1d-2], found=found)
    call check(found == 2, "eigenvalues in an interval")

    call make(b, minimum)
    call tessera_cholesky(b, metric)
    call make(a, eye)
    call tessera_eig(a, values, lowest=1, highest=1, status=status)
    call check(status == tessera_error_invalid_argument, "two parts at once")
    call tessera_eig(a, values, factors=metric, indices=[2, 4], found=found)
    call check(found == 3 .and. all(abs(values(:3) - expected(2:4)) < tolerance), "eigenvalues from factors of B")
    call tessera_destroy(metric)

    call make(a, inverse)
    call tessera_truncated_svd(a, values(:1))
    call check(abs(values(1) - expected(n)) < tolerance, "the largest singular value")
  end subroutine

  subroutine svd_and_polar()
    SCALAR :: u(n, n), v(narrow, narrow)
    real(wp) :: values(narrow), stretches(narrow)
    type(tessera_polar_report) :: report
    integer, allocatable :: clusters(:)
    integer :: k
    stretches = [(k, k = 1, narrow)]
    call make(a, shift(:, :narrow))
    call tessera_svd(a, values, x(1), x(2), full_u=.true., full_v=.false., clusters=clusters)
    call check(all(abs(values - stretches(narrow:1:-1)) < tolerance), "singular values")
    call check(all(clusters == [(k, k = 1, narrow)]), "no clusters")
    u = entries_of(x(1))
    v = entries_of(x(2))
    call check_close(matmul(u(:, :narrow), matmul(diagonal(values), adjoint(v))), shift(:, :narrow), "an SVD")
    call check_close(matmul(u, adjoint(u)), eye, "a full U")

    call make(a, shift(:, :narrow))
    call tessera_polar(a, x(3), x(4), report=report)
    call check_matrix(x(3), shift(:, :narrow) / spread(stretches, 1, n), "U of the polar form")
    call check_matrix(x(4), diagonal(stretches), "H of the polar form")
    call check(abs(report%norm - sqrt(91d0)) < tolerance .and. report%iterations > 0, "a polar report")
    call make(a, diagonal(stretches - 1) + ones(:narrow, :narrow) - eye(:narrow, :narrow))
    call tessera_polar(a, b, upper_triangular=.true., perturbation=1d-3, report=report)
    call check(abs(report%norm - sqrt(55d0)) < tolerance .and. report%perturbation == 1d-3, "a perturbation")
  end subroutine

  ! Destroys the matrix.
  subroutine check_structured(t, expected, what)
    type(tessera_structured), intent(inout) :: t
    SCALAR, intent(in) :: expected(:, :)
    character(*), intent(in) :: what
    type(tessera_matrix) :: dense
    integer :: rows, of
    call tessera_inquire(t, rows, of)
    call check(rows == size(expected, 1) .and. of == PRECISION, what)
    call tessera_dense(t, dense, tile=3)
    call check_matrix(dense, expected, what)
    call tessera_destroy(dense)
    call tessera_destroy(t)
  end subroutine

  subroutine check_kept_factors(t, whole)
    type(tessera_structured), intent(in) :: t
    SCALAR, intent(in) :: whole(n, n)
    type(tessera_structured_factors) :: factors
    SCALAR :: diagonal(n), l(n, n)
    complex(dp) :: trace
    real(dp) :: log_abs
    integer :: j
    call tessera_factorize(t, factors)
    call tessera_log_det(factors, log_abs)
    call tessera_trace_of_solution(factors, t, trace)
    call tessera_inverse_diagonal(factors, diagonal)
    call check(abs(log_abs - (n - 1) * log(0.75d0)) + abs(trace / n - 1) < tolerance, "kept factors")
    call check(all(abs(3 * diagonal(:2) - [4, 5]) < 4 * tolerance), "the inverse's diagonal")

    l = whole
    do j = 2, n
      l(:j - 1, j) = 0
      l(j:, j) = l(j:, j) * sqrt(0.75d0)
    end do
    call make(a, matmul(whole, numbered(:, :3)))
    call tessera_solve(factors, a)
    call tessera_multiply_by_lower(factors, a)
    call check_matrix(a, matmul(l, numbered(:, :3)), "a product with L")
    call tessera_solve_with_lower(factors, a)
    call check_matrix(a, numbered(:, :3), "a solve with L")
    call tessera_destroy(factors)
  end subroutine

  subroutine makes_structured()
    type(tessera_structured) :: t
    SCALAR :: whole(n, n), f(2), g(3)
    integer :: i, j
    whole = reshape([((numbered_entry(i - j, 1), i = 1, n), j = 1, n)], [n, n])
    call tessera_toeplitz(t, context, whole(:, 1), whole(1, :))
    call check_structured(t, whole, "Toeplitz")
    i = rank * n / ranks + 1
    j = (rank + 1) * n / ranks
    call tessera_toeplitz_from_pieces(t, context, n, i, whole(i:j, :1), transpose(whole(:1, i:j)))
    call check_structured(t, whole, "Toeplitz from pieces")
    call tessera_generators_from_pieces(t, context, n, i, ones(i:j, :1), transpose(adjoint(ones(i:j, :1))))
    call check_structured(t, minimum, "generators from pieces")
    whole = whole(:, n:1:-1)
    call tessera_hankel(t, context, whole(:, 1), whole(n, :))
    call check_structured(t, whole, "Hankel")
    whole = reshape([((numbered_entry(i / 2 - j / 2, mod(i, 2) + 2 * mod(j, 2)), i = 0, n - 1), &
                      j = 0, n - 1)], [n, n])
    call tessera_block_toeplitz(t, context, whole(:10, :2), whole(:2, :10))
    call check_structured(t, whole(:10, :10), "block Toeplitz")
    call tessera_from_generators(t, context, ones(:, :1), transpose(adjoint(ones(:, :1))))
    call check_structured(t, minimum, "generators")

    f = [1, 2]
    g = [3, 4, 5]
    whole(:3, :3) = reshape([1, 0, 3, 2, 1, 4, 0, 2, 5], [3, 3])
    call tessera_sylvester(t, context, f, g)
    call check_structured(t, whole(:3, :3), "Sylvester")
  end subroutine

  ! With the matrix of Kac, Murdock and Szego, whose pivots are 1, 3/4, 3/4, ...
  subroutine solves_structured()
    integer, parameter :: methods(3) = [tessera_method_schur, tessera_method_fft, tessera_method_pivoted]
    type(tessera_structured) :: t
    type(tessera_accuracy) :: accuracy
    SCALAR :: whole(n, n), pivots(n)
    complex(dp) :: sign
    real(dp) :: log_abs
    integer :: i, j, status
    whole = reshape([((phase(i - j) / 2**abs(i - j), i = 1, n), j = 1, n)], [n, n])
    call tessera_toeplitz(t, context, whole(:, 1))
    call tessera_schur_pivots(t, pivots)
    call check(all(abs(pivots - [1.0, (0.75, i = 2, n)]) < tolerance), "Schur pivots")
    call check_kept_factors(t, whole)

    do i = 1, size(methods)
      call tessera_log_det(t, log_abs, sign, method=methods(i), accuracy=accuracy)
      call check(abs(sign - 1) + abs(log_abs - (n - 1) * log(0.75d0)) < tolerance, "a structured determinant")
      call check(accuracy%method == methods(i) .and. accuracy%error_estimate < tolerance, "its accuracy")
      call check(logical(accuracy%within_tolerance .and. .not. accuracy%singular), "its verdict")
    end do
    call tessera_log_det(t, log_abs, method=tessera_method_schur, skip_check=.true., accuracy=accuracy)
    call check(accuracy%error_estimate /= accuracy%error_estimate, "no estimate without the check")
    call tessera_log_det(t, log_abs, tolerance=-1d0, status=status)
    call check_refusal(status, "tolerance")

    call make(a, numbered(:, :3))
    call tessera_structured_multiply(t, a, b)
    call check_matrix(b, matmul(whole, numbered(:, :3)), "a structured product")
    call tessera_solve(t, b, method=tessera_method_pivoted, accuracy=accuracy)
    call check_matrix(b, numbered(:, :3), "a structured solve")
    call check(accuracy%method == tessera_method_pivoted .and. accuracy%residual < tolerance, "its residual")
    call tessera_destroy(t)
  end subroutine

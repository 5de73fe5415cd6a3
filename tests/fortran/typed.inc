! The tests of one precision, against closed forms and the intrinsic matmul.
  use, intrinsic :: iso_c_binding
  use support
  implicit none
  private
  public :: test_all

  integer, parameter :: wp = KIND, narrow = 6
  logical, parameter :: is_complex = PRECISION >= tessera_complex64
  real(wp), parameter :: tolerance = 2000 * epsilon(1.0_wp)

  ! `ones` is lower triangular. `minimum` is its product with its adjoint, and has a tridiagonal inverse.
  ! `shift` moves each row down by one, after it is scaled by its number.
  SCALAR :: eye(n, n), numbered(n, n), ones(n, n), minimum(n, n), inverse(n, n), shift(n, n)

  ! Operands and results, which are destroyed after each test.
  type(tessera_matrix) :: a, b, c, x(4)
  type(tessera_factors) :: f(3)

contains

  subroutine test_all()
    call set_up()
    call run(moves_blocks)
    call run(copies_layouts)
#if TESSERA_CUDA
    if (device == tessera_device_gpu) call run(copies_device_memory)
#endif
    call run(does_arithmetic)
    call run(does_small_operations)
    call run(visits_tiles)
    call run(saves_and_loads)
    call run(changes_factors)
    call run(cholesky_and_ldl)
    call run(lu)
    call run(solves_in_one_call)
    call run(mixed)
    call run(qr)
    call run(bidiagonal)
    call run(eigenvalues)
    call run(svd_and_polar)
    call run(makes_structured)
    call run(solves_structured)
    call run(fails)
  end subroutine

  subroutine run(test)
    procedure(set_up) :: test
    call test()
    call tessera_destroy(a)
    call tessera_destroy(b)
    call tessera_destroy(c)
    call tessera_destroy(x)
    call tessera_destroy(f)
  end subroutine

  ! A power of a number of magnitude 1.
  elemental SCALAR function phase(power)
    integer, intent(in) :: power
    phase = merge(exp(cmplx(0, 0.7_dp * power, dp)), cmplx((-1)**modulo(power, 2), 0, dp), is_complex)
  end function

  pure SCALAR function numbered_entry(i, j)
    integer, intent(in) :: i, j
    numbered_entry = (i + 20 * j) * phase(i) / 64
  end function

  pure function numbered_tile(row, col, rows, cols) result(values)
    integer, intent(in) :: row, col, rows, cols
    SCALAR :: values(rows, cols)
    values = numbered(row:row + rows - 1, col:col + cols - 1)
  end function

  subroutine set_up()
    integer :: i, j
    do concurrent (i = 1:n, j = 1:n)
      eye(i, j) = merge(1, 0, i == j)
      numbered(i, j) = numbered_entry(i, j)
      ones(i, j) = merge(1, 0, i >= j) * phase(i - j)
      minimum(i, j) = min(i, j) * phase(i - j)
      inverse(i, j) = (merge(2, 0, i == j) - merge(1, 0, abs(i - j) == 1 .or. i + j == 2 * n)) * phase(i - j)
      shift(i, j) = merge(j, 0, i == mod(j, n) + 1) * phase(j)
    end do
  end subroutine

  pure function adjoint(a)
    SCALAR, intent(in) :: a(:, :)
    SCALAR :: adjoint(size(a, 2), size(a, 1))
    adjoint = conjg(cmplx(transpose(a), kind=wp))
  end function

  pure function diagonal(entries)
    real(wp), intent(in) :: entries(:)
    SCALAR :: diagonal(size(entries), size(entries))
    diagonal = eye(:size(entries), :size(entries)) * spread(entries, 1, size(entries))
  end function

  subroutine make(a, values)
    type(tessera_matrix), intent(inout) :: a
    SCALAR, intent(in) :: values(:, :)
    call tessera_destroy(a)
    call tessera_create(a, context, PRECISION, size(values, 1), size(values, 2))
    call tessera_copy_in(values, a)
  end subroutine

  function entries_of(a) result(values)
    type(tessera_matrix), intent(in) :: a
    SCALAR, allocatable :: values(:, :)
    integer :: rows, cols
    call tessera_inquire(a, rows, cols)
    allocate (values(rows, cols))
    call tessera_copy_out(a, values)
  end function

  function factor(factors, which) result(values)
    type(tessera_factors), intent(in) :: factors
    integer, intent(in) :: which
    SCALAR, allocatable :: values(:, :)
    type(tessera_matrix) :: copy
    call tessera_extract(factors, which, copy)
    values = entries_of(copy)
    call tessera_destroy(copy)
  end function

  subroutine check_close(values, expected, what)
    SCALAR, intent(in) :: values(:, :), expected(:, :)
    character(*), intent(in) :: what
    logical :: same
    same = all(shape(values) == shape(expected))
    if (same) same = all(abs(values - expected) <= tolerance * (1 + abs(expected)))
    call check(same, what)
  end subroutine

  subroutine check_matrix(a, expected, what)
    type(tessera_matrix), intent(in) :: a
    SCALAR, intent(in) :: expected(:, :)
    character(*), intent(in) :: what
    call check_close(entries_of(a), expected, what)
  end subroutine

#include "data_tests.inc"
#include "job_tests.inc"
#include "dense_tests.inc"
#include "structured_tests.inc"

#undef SCALAR
#undef KIND
#undef PRECISION

  ! The part of typed.inc that makes structured matrices, and takes arrays from them.

  ! Without a row, the matrix is Hermitian.
  subroutine toeplitz(a, context, column, row, status)
    type(tessera_structured), intent(out) :: a
    type(tessera_context), intent(in) :: context
    SCALAR, intent(in), contiguous, target :: column(:)
    SCALAR, intent(in), contiguous, target, optional :: row(:)
    integer, intent(out), optional :: status
    if (present(row)) then
      call conclude(c_toeplitz(context%handle, vector_of(column), vector_of(row), a%handle), status)
    else
      call conclude(c_hermitian_toeplitz(context%handle, vector_of(column), a%handle), status)
    end if
  end subroutine

  subroutine hankel(a, context, column, last_row, status)
    type(tessera_structured), intent(out) :: a
    type(tessera_context), intent(in) :: context
    SCALAR, intent(in), contiguous, target :: column(:), last_row(:)
    integer, intent(out), optional :: status
    call conclude(c_hankel(context%handle, vector_of(column), vector_of(last_row), a%handle), status)
  end subroutine

  subroutine block_toeplitz(a, context, block_column, block_row, status)
    type(tessera_structured), intent(out) :: a
    type(tessera_context), intent(in) :: context
    SCALAR, intent(in) :: block_column(:, :)
    SCALAR, intent(in), optional :: block_row(:, :)
    integer, intent(out), optional :: status
    SCALAR, allocatable, target :: down(:, :), across(:, :)
    allocate (down, source=block_column)
    if (.not. present(block_row)) then
      call conclude(c_hermitian_block_toeplitz(context%handle, block_of(down), a%handle), status)
      return
    end if
    allocate (across, source=block_row)
    call conclude(c_block_toeplitz(context%handle, block_of(down), block_of(across), a%handle), status)
  end subroutine

  subroutine sylvester(a, context, f, g, status)
    type(tessera_structured), intent(out) :: a
    type(tessera_context), intent(in) :: context
    SCALAR, intent(in), contiguous, target :: f(:), g(:)
    integer, intent(out), optional :: status
    call conclude(c_sylvester(context%handle, vector_of(f), vector_of(g), a%handle), status)
  end subroutine

  subroutine from_generators(a, context, g, b, status)
    type(tessera_structured), intent(out) :: a
    type(tessera_context), intent(in) :: context
    SCALAR, intent(in) :: g(:, :), b(:, :)
    integer, intent(out), optional :: status
    SCALAR, allocatable, target :: left(:, :), right(:, :)
    allocate (left, source=g)
    allocate (right, source=b)
    call conclude(c_from_generators(context%handle, block_of(left), block_of(right), a%handle), status)
  end subroutine

  ! This rank has the rows from `first_row` on, which counts from 1. The block row is transposed.
  subroutine toeplitz_from_pieces(a, context, n, first_row, column, row, status)
    type(tessera_structured), intent(out) :: a
    type(tessera_context), intent(in) :: context
    integer, intent(in) :: n, first_row
    SCALAR, intent(in) :: column(:, :)
    SCALAR, intent(in), optional :: row(:, :)
    integer, intent(out), optional :: status
    SCALAR, allocatable, target :: down(:, :), across(:, :)
    type(c_array), target :: row_array
    type(c_ptr) :: row_if_given
    row_if_given = c_null_ptr
    allocate (down, source=column)
    if (present(row)) then
      allocate (across, source=row)
      row_array = block_of(across)
      row_if_given = c_loc(row_array)
    end if
    call conclude(c_toeplitz_from_pieces(context%handle, int(n, c_int64_t), int(first_row - 1, c_int64_t), &
                                         block_of(down), row_if_given, a%handle), status)
  end subroutine

  subroutine generators_from_pieces(a, context, n, first_row, g, b, status)
    type(tessera_structured), intent(out) :: a
    type(tessera_context), intent(in) :: context
    integer, intent(in) :: n, first_row
    SCALAR, intent(in) :: g(:, :), b(:, :)
    integer, intent(out), optional :: status
    SCALAR, allocatable, target :: left(:, :), right(:, :)
    allocate (left, source=g)
    allocate (right, source=b)
    call conclude(c_generators_from_pieces(context%handle, int(n, c_int64_t), int(first_row - 1, c_int64_t), &
                                           block_of(left), block_of(right), a%handle), status)
  end subroutine

  subroutine schur_pivots(a, pivots, status)
    type(tessera_structured), intent(in) :: a
    SCALAR, intent(inout), contiguous, target :: pivots(:)
    integer, intent(out), optional :: status
    call conclude(c_structured_schur_pivots(a%handle, vector_of(pivots)), status)
  end subroutine

  subroutine inverse_diagonal(factors, diagonal, status)
    type(tessera_structured_factors), intent(in) :: factors
    SCALAR, intent(inout), contiguous, target :: diagonal(:)
    integer, intent(out), optional :: status
    call conclude(c_structured_factors_inverse_diagonal(factors%handle, vector_of(diagonal)), status)
  end subroutine

! The calls that take numbers of the type SCALAR. An array section with gaps is copied on its way, so an array
! in device memory must be contiguous, and if it is a pointer, be declared so. Inputs of rank 2 are not
! `contiguous` here, because gfortran 12 gives such an argument the wrong shape for transpose(expression).
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_constants
  use tessera_errors
  use tessera_layouts
  use tessera_matrices, only: tessera_inquire
  use tessera_types
  implicit none
  private
  public :: tessera_fill, tessera_set, tessera_get, tessera_add_entries, tessera_copy_in, tessera_copy_out
  public :: tessera_qr_from_factors, tessera_tau, tessera_toeplitz, tessera_hankel, tessera_block_toeplitz
  public :: tessera_sylvester, tessera_from_generators, tessera_schur_pivots, tessera_fill_tiles
  public :: tessera_inverse_diagonal, tessera_toeplitz_from_pieces, tessera_generators_from_pieces
  public :: tessera_get_diagonal, tessera_add_to_diagonal, tessera_scale_rows, tessera_scale_columns

  interface tessera_fill
    module procedure fill
  end interface
  interface tessera_fill_tiles
    module procedure fill_tiles
  end interface
  interface tessera_set
    module procedure set_block, set_vector
  end interface
  interface tessera_get
    module procedure get_block, get_vector
  end interface
  interface tessera_add_entries
    module procedure add_entries
  end interface
  interface tessera_get_diagonal
    module procedure get_diagonal
  end interface
  interface tessera_add_to_diagonal
    module procedure add_to_diagonal
  end interface
  interface tessera_scale_rows
    module procedure scale_rows
  end interface
  interface tessera_scale_columns
    module procedure scale_columns
  end interface
  interface tessera_copy_in
    module procedure copy_block_in, copy_vector_in
  end interface
  interface tessera_copy_out
    module procedure copy_block_out, copy_vector_out
  end interface
  interface tessera_qr_from_factors
    module procedure qr_from_factors
  end interface
  interface tessera_tau
    module procedure get_tau
  end interface
  interface tessera_toeplitz
    module procedure toeplitz
  end interface
  interface tessera_hankel
    module procedure hankel
  end interface
  interface tessera_block_toeplitz
    module procedure block_toeplitz
  end interface
  interface tessera_sylvester
    module procedure sylvester
  end interface
  interface tessera_from_generators
    module procedure from_generators
  end interface
  interface tessera_toeplitz_from_pieces
    module procedure toeplitz_from_pieces
  end interface
  interface tessera_generators_from_pieces
    module procedure generators_from_pieces
  end interface
  interface tessera_inverse_diagonal
    module procedure inverse_diagonal
  end interface
  interface tessera_schur_pivots
    module procedure schur_pivots
  end interface

#if IS_REAL
  ! These give real values, for a complex matrix too.
  public :: tessera_eig, tessera_svd, tessera_truncated_svd, tessera_diagonals

  interface tessera_eig
    module procedure eig
  end interface
  interface tessera_svd
    module procedure svd
  end interface
  interface tessera_truncated_svd
    module procedure truncated_svd
  end interface
  interface tessera_diagonals
    module procedure diagonals
  end interface
#endif

  abstract interface
    SCALAR function entry_at(i, j)
      import
      integer, intent(in) :: i, j
    end function

    ! A generic procedure can tell functions apart by their type, but not subroutines.
    function tile_at(row, col, rows, cols) result(values)
      import
      integer, intent(in) :: row, col, rows, cols
      SCALAR :: values(rows, cols)
    end function
  end interface

  type :: held_function
    procedure(entry_at), pointer, nopass :: entry
    procedure(tile_at), pointer, nopass :: tile
  end type

contains

  ! These two point into their argument, which must be a contiguous target.
  type(c_array) function block_of(values) result(array)
    SCALAR, intent(in), contiguous, target :: values(:, :)
    array = c_array(PRECISION, rows=size(values, 1, c_int64_t), cols=size(values, 2, c_int64_t))
    if (size(values, kind=c_int64_t) > 0) array%data = c_loc(values)
  end function

  type(c_array) function vector_of(values) result(array)
    SCALAR, intent(in), contiguous, target :: values(:)
    array = c_array(PRECISION, rows=size(values, 1, c_int64_t), cols=1)
    if (array%rows > 0) array%data = c_loc(values)
  end function

  ! Sets each A(i, j) to entry(i, j), which is converted to the precision of the matrix.
  subroutine fill(a, entry, threads, status)
    type(tessera_matrix), intent(inout) :: a
    procedure(entry_at) :: entry
    integer, intent(in), optional :: threads
    integer, intent(out), optional :: status
    type(held_function), target :: held
    held%entry => entry
    call conclude(c_matrix_fill(a%handle, c_funloc(entry_for_c), c_loc(held), given(threads)), status)
  end subroutine

  ! Recursive, because workers call it at once.
  recursive type(c_scalar) function entry_for_c(i, j, user) bind(c, name="")
    integer(c_int64_t), value :: i, j
    type(c_ptr), value :: user
    type(held_function), pointer :: held
    complex(c_double_complex) :: value
    call c_f_pointer(user, held)
    value = cmplx(held%entry(int(i) + 1, int(j) + 1), kind=c_double_complex)
    entry_for_c = c_scalar(real(value), aimag(value))
  end function

  ! The same for a tile at a time, which starts at (row, col). The function has the precision of the matrix.
  subroutine fill_tiles(a, tile, threads, status)
    type(tessera_matrix), intent(inout) :: a
    procedure(tile_at) :: tile
    integer, intent(in), optional :: threads
    integer, intent(out), optional :: status
    type(held_function), target :: held
    integer :: of_matrix, inquiry
    call tessera_inquire(a, precision=of_matrix, status=inquiry)
    held%tile => tile
    if (inquiry == tessera_success .and. of_matrix /= PRECISION) then
      call conclude(refusal("the function's result must have the precision of the matrix"), status)
    else
      call conclude(c_matrix_fill_tiles(a%handle, c_funloc(tile_for_c), c_loc(held), given(threads)), status)
    end if
  end subroutine

  recursive integer(c_int) function tile_for_c(row, col, tile, user) bind(c, name="")
    integer(c_int64_t), value :: row, col
    type(c_array), value :: tile
    type(c_ptr), value :: user
    type(held_function), pointer :: held
    SCALAR, pointer :: padded(:, :)
    call c_f_pointer(user, held)
    call c_f_pointer(tile%data, padded, [tile%leading_dimension, tile%cols])
    padded(:tile%rows, :) = held%tile(int(row) + 1, int(col) + 1, int(tile%rows), int(tile%cols))
    tile_for_c = 0
  end function

  ! The block at (row, col), which default to 1. Every rank passes, or gets, the same values.
  subroutine set_block(a, values, row, col, status)
    type(tessera_matrix), intent(inout) :: a
    SCALAR, intent(in) :: values(:, :)
    integer, intent(in), optional :: row, col
    integer, intent(out), optional :: status
    call from(values)
  contains
    subroutine from(packed)
      SCALAR, intent(in), target :: packed(size(values, 1), size(values, 2))
      call conclude(c_matrix_set(a%handle, from_zero(row), from_zero(col), block_of(packed)), status)
    end subroutine
  end subroutine

  subroutine set_vector(a, values, row, col, status)
    type(tessera_matrix), intent(inout) :: a
    SCALAR, intent(in), contiguous, target :: values(:)
    integer, intent(in), optional :: row, col
    integer, intent(out), optional :: status
    call conclude(c_matrix_set(a%handle, from_zero(row), from_zero(col), vector_of(values)), status)
  end subroutine

  subroutine get_block(a, values, row, col, status)
    type(tessera_matrix), intent(in) :: a
    SCALAR, intent(inout), contiguous, target :: values(:, :)
    integer, intent(in), optional :: row, col
    integer, intent(out), optional :: status
    call conclude(c_matrix_get(a%handle, from_zero(row), from_zero(col), block_of(values)), status)
  end subroutine

  subroutine get_vector(a, values, row, col, status)
    type(tessera_matrix), intent(in) :: a
    SCALAR, intent(inout), contiguous, target :: values(:)
    integer, intent(in), optional :: row, col
    integer, intent(out), optional :: status
    call conclude(c_matrix_get(a%handle, from_zero(row), from_zero(col), vector_of(values)), status)
  end subroutine

  subroutine add_entries(a, rows, cols, values, status)
    type(tessera_matrix), intent(inout) :: a
    integer, intent(in) :: rows(:), cols(:)
    SCALAR, intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: status
    integer(c_int) :: outcome
    logical :: fit
    ! The other ranks must learn of a misfit too, so the call is made, with an array that it refuses.
    fit = all([size(rows), size(cols)] == size(values))
    outcome = c_matrix_add_entries(a%handle, int(rows, c_int64_t) - 1, int(cols, c_int64_t) - 1, &
                            merge(vector_of(values), c_array(), fit))
    if (.not. fit) outcome = refusal("each value needs one row and one column")
    call conclude(outcome, status)
  end subroutine

  subroutine get_diagonal(a, values, status)
    type(tessera_matrix), intent(in) :: a
    SCALAR, intent(inout), contiguous, target :: values(:)
    integer, intent(out), optional :: status
    call conclude(c_matrix_get_diagonal(a%handle, vector_of(values)), status)
  end subroutine

  subroutine add_to_diagonal(a, values, status)
    type(tessera_matrix), intent(inout) :: a
    SCALAR, intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: status
    call conclude(c_matrix_add_to_diagonal(a%handle, vector_of(values)), status)
  end subroutine

  subroutine scale_rows(a, factors, status)
    type(tessera_matrix), intent(inout) :: a
    SCALAR, intent(in), contiguous, target :: factors(:)
    integer, intent(out), optional :: status
    call conclude(c_scale_rows(vector_of(factors), a%handle), status)
  end subroutine

  subroutine scale_columns(a, factors, status)
    type(tessera_matrix), intent(inout) :: a
    SCALAR, intent(in), contiguous, target :: factors(:)
    integer, intent(out), optional :: status
    call conclude(c_scale_columns(vector_of(factors), a%handle), status)
  end subroutine

  ! `local` is the array of this rank. Only `triangle` is copied, if it is given. For device memory, `stream`
  ! is a cudaStream_t.
  subroutine copy_block_in(local, a, layout, triangle, memory, stream, status)
    SCALAR, intent(in) :: local(:, :)
    type(tessera_matrix), intent(inout) :: a
    type(tessera_layout), intent(in), optional :: layout
    integer, intent(in), optional :: triangle, memory
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: status
    call from(local)
  contains
    subroutine from(packed)
      SCALAR, intent(in), target :: packed(size(local, 1), size(local, 2))
      call copy_array(.true., block_of(packed), a, layout, triangle, memory, stream, status)
    end subroutine
  end subroutine

  subroutine copy_vector_in(local, a, layout, triangle, memory, stream, status)
    SCALAR, intent(in), contiguous, target :: local(:)
    type(tessera_matrix), intent(inout) :: a
    type(tessera_layout), intent(in), optional :: layout
    integer, intent(in), optional :: triangle, memory
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: status
    call copy_array(.true., vector_of(local), a, layout, triangle, memory, stream, status)
  end subroutine

  subroutine copy_block_out(a, local, layout, triangle, memory, stream, status)
    type(tessera_matrix), intent(in) :: a
    SCALAR, intent(inout), contiguous, target :: local(:, :)
    type(tessera_layout), intent(in), optional :: layout
    integer, intent(in), optional :: triangle, memory
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: status
    call copy_array(.false., block_of(local), a, layout, triangle, memory, stream, status)
  end subroutine

  subroutine copy_vector_out(a, local, layout, triangle, memory, stream, status)
    type(tessera_matrix), intent(in) :: a
    SCALAR, intent(inout), contiguous, target :: local(:)
    type(tessera_layout), intent(in), optional :: layout
    integer, intent(in), optional :: triangle, memory
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: status
    call copy_array(.false., vector_of(local), a, layout, triangle, memory, stream, status)
  end subroutine

  subroutine qr_from_factors(packed, tau, factors, status)
    type(tessera_matrix), intent(inout) :: packed
    SCALAR, intent(in), contiguous, target :: tau(:)
    type(tessera_factors), intent(out) :: factors
    integer, intent(out), optional :: status
    call conclude(c_qr_from_factors(packed%handle, vector_of(tau), factors%handle), status)
  end subroutine

  subroutine get_tau(factors, tau, status)
    type(tessera_factors), intent(in) :: factors
    SCALAR, intent(inout), contiguous, target :: tau(:)
    integer, intent(out), optional :: status
    call conclude(c_factors_tau(factors%handle, vector_of(tau)), status)
  end subroutine

#include "typed_structured.inc"

#if IS_REAL
#include "typed_spectral.inc"
#endif

#undef SCALAR
#undef PRECISION
#undef IS_REAL

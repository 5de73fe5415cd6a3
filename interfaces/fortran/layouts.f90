! How the caller stores a matrix. Without a layout, every rank has all of it.
module tessera_layouts
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_constants
  use tessera_errors
  use tessera_matrices
  use tessera_types
  implicit none
  private
  public :: tessera_on_rank, tessera_block_cyclic, tessera_local_rows, tessera_local_cols
  public :: copy_array

  interface tessera_block_cyclic
    module procedure from_blocks, from_descriptor
  end interface

  integer(c_int), parameter :: no_distribution = -1

  ! The places in a ScaLAPACK descriptor.
  integer, parameter :: dtype = 1, m = 3, n = 4, mb = 5, nb = 6, rsrc = 7, csrc = 8, lld = 9

  type, public :: tessera_layout
    private
    type(c_layout) :: plain
    integer(c_int), allocatable :: ranks(:)
    integer, allocatable :: descriptor(:)
  end type

contains

  pure type(tessera_layout) function tessera_on_rank(rank) result(layout)
    integer, intent(in) :: rank
    layout%plain = c_layout(distribution=c_on_rank, rank=rank)
  end function

  ! `source` is the grid place of the first block. The matrix starts at (row, col) of the caller's. Ranks fill
  ! the grid by rows unless `grid_order` is tessera_column_major, and are 0, 1, 2, ... unless `ranks` lists
  ! them.
  pure type(tessera_layout) function from_blocks(block_rows, block_cols, grid, source, row, col, grid_order, &
                                                 ranks) result(layout)
    integer, intent(in) :: block_rows, block_cols, grid(2)
    integer, intent(in), optional :: source(2), row, col, grid_order, ranks(:)
    layout%plain = c_layout(distribution=c_block_cyclic, block=[wide(block_rows), wide(block_cols)], &
                            grid=grid, offset=[from_zero(row), from_zero(col)], grid_order=given(grid_order))
    if (present(source)) layout%plain%source = source
    if (present(ranks)) allocate (layout%ranks, source=ranks)
  end function

  ! A descriptor names its grid only by a BLACS handle, so `grid` is what blacs_gridinfo gives: [nprow,
  ! npcol]. `row` and `col` are ScaLAPACK's ia and ja. The local array is read with the descriptor's leading
  ! dimension.
  pure type(tessera_layout) function from_descriptor(descriptor, grid, row, col, grid_order, ranks) &
      result(layout)
    integer, intent(in) :: descriptor(9), grid(2)
    integer, intent(in), optional :: row, col, grid_order, ranks(:)
    layout = from_blocks(descriptor(mb), descriptor(nb), grid, descriptor(rsrc:csrc), row, col, grid_order, &
                         ranks)
    allocate (layout%descriptor, source=descriptor)
  end function

  ! Which of the first `rows` rows of a block-cyclic matrix a rank holds, in the order of its array.
  subroutine tessera_local_rows(layout, rank, rows, indices, status)
    type(tessera_layout), intent(in) :: layout
    integer, intent(in) :: rank, rows
    integer, allocatable, intent(out) :: indices(:)
    integer, intent(out), optional :: status
    call list_local(c_local_rows, layout, rank, rows, indices, status)
  end subroutine

  subroutine tessera_local_cols(layout, rank, cols, indices, status)
    type(tessera_layout), intent(in) :: layout
    integer, intent(in) :: rank, cols
    integer, allocatable, intent(out) :: indices(:)
    integer, intent(out), optional :: status
    call list_local(c_local_cols, layout, rank, cols, indices, status)
  end subroutine

  subroutine list_local(list, layout, rank, length, indices, status)
    procedure(c_local_rows) :: list
    type(tessera_layout), intent(in), target :: layout
    integer, intent(in) :: rank, length
    integer, allocatable, intent(out) :: indices(:)
    integer, intent(out), optional :: status
    integer(c_int64_t), allocatable :: held(:)
    integer(c_int64_t) :: count
    allocate (held(length))
    count = 0
    if (len(fault_of(layout)) > 0) then
      call conclude(refusal(fault_of(layout)), status)
    else
      call conclude(list(with_ranks(layout), rank, wide(length), count, held), status)
    end if
    indices = int(held(:count)) + 1
  end subroutine

  subroutine copy_array(inward, values, a, layout, triangle, memory, stream, status)
    logical, intent(in) :: inward
    type(c_array), intent(in) :: values
    type(tessera_matrix), intent(in) :: a
    type(tessera_layout), intent(in), optional, target :: layout
    integer, intent(in), optional :: triangle, memory
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: status
    type(c_array) :: local
    type(c_layout) :: plain
    character(:), allocatable :: fault
    integer(c_int) :: outcome
    local = values
    fault = ""
    if (present(layout)) then
      plain = with_ranks(layout)
      fault = fault_of(layout, a)
      if (allocated(layout%descriptor)) then
        local%rows = max(1_c_int64_t, wide(layout%descriptor(lld)))
        local%cols = values%rows * values%cols / local%rows
      end if
    end if
    plain%triangle = given(triangle)
    plain%memory = given(memory)
    if (present(stream)) plain%stream = stream

    ! The other ranks must learn of a fault too, so the call is made, in a way that fails.
    if (len(fault) > 0) plain%distribution = no_distribution
    if (inward) then
      outcome = c_copy_in(local, plain, a%handle)
    else
      outcome = c_copy_out(a%handle, local, plain)
    end if
    if (len(fault) > 0) outcome = refusal(fault)
    call conclude(outcome, status)
  end subroutine

  ! It points into the layout.
  type(c_layout) function with_ranks(layout) result(plain)
    type(tessera_layout), intent(in), target :: layout
    plain = layout%plain
    if (.not. allocated(layout%ranks)) return
    if (size(layout%ranks) > 0) plain%ranks = c_loc(layout%ranks)
  end function

  ! What is wrong with the parts of a layout that C does not see, if anything.
  function fault_of(layout, a) result(fault)
    type(tessera_layout), intent(in) :: layout
    type(tessera_matrix), intent(in), optional :: a
    character(:), allocatable :: fault
    integer :: rows, cols, ignored
    fault = ""
    if (allocated(layout%ranks)) then
      if (size(layout%ranks) /= product(layout%plain%grid)) fault = "the grid needs one rank for each place"
    end if
    if (.not. allocated(layout%descriptor)) return
    if (present(a)) then
      call tessera_inquire(a, rows, cols, status=ignored)
      if (any(layout%plain%offset + [wide(rows), wide(cols)] > int(layout%descriptor(m:n), c_int64_t))) &
        fault = "the matrix reaches beyond the descriptor's M x N"
    end if
    if (layout%descriptor(dtype) /= 1) &
        fault = "the descriptor is not a dense matrix's: its first entry must be 1"
  end function
end module tessera_layouts

! The calls that hand each rank's tiles to a subroutine of the caller's, which gets their addresses.
module tessera_tile_visits
  use, intrinsic :: iso_c_binding
  use tessera_arguments
  use tessera_c_api
  use tessera_errors
  use tessera_types
  implicit none
  private
  public :: tessera_visit_tiles, tessera_fill_tiles_on_gpu, tessera_visit_tiles_on_gpu

  ! It starts at (row, col). c_f_pointer(data, values, [leading_dimension, cols]) gives its entries. On a GPU,
  ! all work on them goes into `stream`, a cudaStream_t.
  type, public :: tessera_tile
    integer :: row, col, rows, cols, leading_dimension
    type(c_ptr) :: data, stream
  end type

  abstract interface
    subroutine tile_visitor(tile)
      import
      type(tessera_tile), intent(in) :: tile
    end subroutine
  end interface

  type :: held_visitor
    procedure(tile_visitor), pointer, nopass :: visit
  end type

contains

  ! It only reads them, unless `access` is tessera_update.
  subroutine tessera_visit_tiles(a, visit, access, threads, status)
    type(tessera_matrix), intent(inout) :: a
    procedure(tile_visitor) :: visit
    integer, intent(in), optional :: access, threads
    integer, intent(out), optional :: status
    type(held_visitor), target :: held
    held%visit => visit
    call conclude(c_matrix_visit_tiles(a%handle, given(access), c_funloc(on_host), c_loc(held), given(threads)), &
                  status)
  end subroutine

  subroutine tessera_fill_tiles_on_gpu(a, fill, status)
    type(tessera_matrix), intent(inout) :: a
    procedure(tile_visitor) :: fill
    integer, intent(out), optional :: status
    type(held_visitor), target :: held
    held%visit => fill
    call conclude(c_matrix_fill_tiles_on_gpu(a%handle, c_funloc(on_gpu), c_loc(held)), status)
  end subroutine

  subroutine tessera_visit_tiles_on_gpu(a, visit, access, status)
    type(tessera_matrix), intent(inout) :: a
    procedure(tile_visitor) :: visit
    integer, intent(in), optional :: access
    integer, intent(out), optional :: status
    type(held_visitor), target :: held
    held%visit => visit
    call conclude(c_matrix_visit_tiles_on_gpu(a%handle, given(access), c_funloc(on_gpu), c_loc(held)), status)
  end subroutine

  ! Recursive, because workers call them at once.
  recursive integer(c_int) function on_gpu(row, col, tile, stream, user) bind(c, name="")
    integer(c_int64_t), value :: row, col
    type(c_array), value :: tile
    type(c_ptr), value :: stream, user
    type(held_visitor), pointer :: held
    call c_f_pointer(user, held)
    call held%visit(tessera_tile(int(row) + 1, int(col) + 1, int(tile%rows), int(tile%cols), &
                                 int(tile%leading_dimension), tile%data, stream))
    on_gpu = 0
  end function

  recursive integer(c_int) function on_host(row, col, tile, user) bind(c, name="")
    integer(c_int64_t), value :: row, col
    type(c_array), value :: tile
    type(c_ptr), value :: user
    on_host = on_gpu(row, col, tile, c_null_ptr, user)
  end function
end module tessera_tile_visits

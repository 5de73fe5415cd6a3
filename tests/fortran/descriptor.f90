! ScaLAPACK itself makes the grid and the descriptor, and places the entries.
program descriptor
  use mpi
  use tessera
  implicit none
  integer, parameter :: m = 13, n = 10, ia = 3, ja = 2, rows = 9, cols = 7
  integer, external :: numroc
  type(tessera_context) :: context
  type(tessera_matrix) :: a
  type(tessera_layout) :: layout
  double precision, allocatable :: local(:, :), flat(:)
  double precision :: whole(m, n), part(rows, cols), entry
  integer :: desc(9), grid(2), blacs, row, col, ranks, lld, i, j, status, ierror

  call MPI_Init(ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  grid = merge([2, 2], [ranks, 1], ranks == 4)
  call blacs_get(-1, 0, blacs)
  call blacs_gridinit(blacs, "C", grid(1), grid(2))
  call blacs_gridinfo(blacs, grid(1), grid(2), row, col)
  lld = numroc(m, 3, row, grid(1) - 1, grid(1)) + 2
  call descinit(desc, m, n, 3, 2, grid(1) - 1, 0, blacs, lld, ierror)
  allocate (local(lld, numroc(n, 2, col, 0, grid(2))), source=0d0)
  whole = reshape([(dble(i), i = 1, m * n)], [m, n])
  do j = 1, n
    do i = 1, m
      call pdelset(local, i, j, desc, whole(i, j))
    end do
  end do

  call tessera_create(context, MPI_COMM_WORLD, device=tessera_device_cpu, tile=4)
  call tessera_create(a, context, tessera_float64, rows, cols)
  layout = tessera_block_cyclic(desc, grid, row=ia, col=ja, grid_order=tessera_column_major)
  call tessera_copy_in(local, a, layout)
  call tessera_get(a, part)
  if (any(part /= whole(ia:ia + rows - 1, ja:ja + cols - 1))) error stop "the submatrix came in wrong"

  ! Many programs keep their local array in one dimension.
  flat = reshape(local, [size(local)])
  whole(ia:ia + rows - 1, ja:ja + cols - 1) = -part
  call tessera_set(a, -part)
  call tessera_copy_out(a, flat, layout)
  local = reshape(flat, shape(local))
  do j = 1, n
    do i = 1, m
      call pdelget("A", " ", entry, local, i, j, desc)
      if (entry /= whole(i, j)) error stop "the submatrix went out wrong"
    end do
  end do

  call tessera_copy_in(local, a, tessera_block_cyclic(desc, grid, row=6), status=status)
  if (status == 0 .or. index(tessera_error_message(), "M x N") == 0) error stop "it read beyond the matrix"
  if (row == 0 .and. col == 0) desc(1) = 501
  call tessera_copy_in(local, a, tessera_block_cyclic(desc, grid, grid_order=tessera_column_major), &
                       status=status)
  if (status /= tessera_error_invalid_argument) error stop "it took a band matrix's descriptor"

  call tessera_destroy(a)
  call tessera_destroy(context)
  call blacs_gridexit(blacs)
  deallocate (local, flat)
  call MPI_Finalize(ierror)
end program descriptor

  subroutine moves_blocks()
    SCALAR :: expected(n, 9), part(n, n), column(3)
    integer :: rows, cols, side, of
    call tessera_create(a, context, PRECISION, n, 9, tile=5)
    call tessera_inquire(a, rows, cols, side, of)
    call check(all([rows, cols, side, of] == [n, 9, 5, PRECISION]), "the shape of a matrix")

    call tessera_create(b, context, PRECISION, 9, n)
    call tessera_fill_tiles(b, numbered_tile, threads=tessera_threads_workers)
    call check_matrix(b, numbered(:9, :), "a matrix filled by tiles")
    call tessera_fill(a, numbered_entry, threads=tessera_threads_workers)
    call tessera_clone(a, x(1))
    call tessera_block(a, 4, 3, 6, 5, x(2))
    call check_matrix(x(2), numbered(4:9, 3:7), "a block")

    expected = numbered(:, :9)
    expected(3:7, 2:4) = minimum(1:9:2, 4:6)
    expected(9:11, 1) = shift(2, :3)
    expected(10, 8) = expected(10, 8) + phase(1) + phase(3)
    expected(1, 1) = expected(1, 1) + phase(2)
    call tessera_set(a, minimum(1:9:2, 4:6), 3, 2)
    call tessera_set(a, shift(2, :3), row=9)
    call tessera_add_entries(a, [10, 1, 10], [8, 1, 8], phase([1, 2, 3]))
    call check_matrix(a, expected, "set blocks and added entries")
    call check_matrix(x(1), numbered(:, :9), "a clone")

    call tessera_set(x(1), transpose(numbered(:3, :5) + 1))
    call tessera_get(x(1), part(:5, :3))
    call check_close(part(:5, :3), transpose(numbered(:3, :5)) + 1, "a transposed expression")

    part = 0
    call tessera_get(a, part(2:8:2, 3:5), row=2, col=4)
    call tessera_get(a, column, col=9)
    call check_close(part(2:8:2, 3:5), expected(2:5, 4:6), "a block into a section")
    call check(all(part(1:n:2, :) == 0) .and. all(column == numbered(:3, 9)), "a column")
  end subroutine

  subroutine copies_layouts()
    type(tessera_layout) :: layout
    SCALAR, allocatable :: local(:, :), vector(:)
    integer, allocatable :: rows(:), cols(:)
    integer :: k, place, status
    logical :: mine(n)
    call make(a, eye)
    allocate (local(merge(n, 0, rank == ranks - 1), n))
    if (rank == ranks - 1) local = numbered
    call tessera_copy_in(local, a, tessera_on_rank(ranks - 1), triangle=tessera_lower)
    call check_matrix(a, numbered * abs(ones), "a triangle from one rank")

    layout = tessera_block_cyclic(3, 2, [ranks, 1], source=[ranks - 1, 0], ranks=[(k, k = ranks - 1, 0, -1)])
    call tessera_local_rows(layout, rank, n, rows)
    call tessera_local_cols(layout, rank, n, cols)
    place = ranks - 1 - rank
    mine = [(mod((k - 1) / 3 + ranks - 1, ranks) == place, k = 1, n)]
    call check(all(rows == pack([(k, k = 1, n)], mine)) .and. size(cols) == n, "the local rows and columns")
    local = minimum(rows, cols)
    call tessera_copy_in(local, a, layout, memory=tessera_memory_host)
    call check_matrix(a, minimum, "a block-cyclic matrix in")
    call make(a, numbered)
    call tessera_copy_out(a, local, layout)
    call check_close(local, numbered(rows, cols), "a block-cyclic matrix out")

    call make(b, eye(:, :1))
    call tessera_copy_in(numbered(:, 2), b)
    allocate (vector(size(rows)))
    call tessera_copy_out(b, vector, layout)
    call check(all(vector == numbered(rows, 2)), "a block-cyclic vector")

    call tessera_copy_in(local, a, tessera_block_cyclic(3, 2, [ranks, 2], ranks=[0]), status=status)
    call check_refusal(status, "one rank for each place")
    call tessera_local_rows(tessera_on_rank(0), rank, n, rows, status)
    call check_refusal(status, "must be block-cyclic")
    if (device == tessera_device_gpu) return
    call tessera_copy_in(numbered, a, memory=tessera_memory_device, status=status)
    call check_refusal(status, "needs a context on GPUs")
  end subroutine

#if TESSERA_CUDA
  subroutine copies_device_memory()
    interface
      integer(c_int) function cuda_malloc(address, bytes) bind(c, name="cudaMalloc")
        import
        type(c_ptr), intent(out) :: address
        integer(c_size_t), value :: bytes
      end function
      integer(c_int) function cuda_free(address) bind(c, name="cudaFree")
        import
        type(c_ptr), value :: address
      end function
    end interface
    SCALAR, pointer, contiguous :: on_gpu(:, :)
    type(c_ptr) :: address
    call check(cuda_malloc(address, int(16 * n * n, c_size_t)) == 0, "cudaMalloc")
    call c_f_pointer(address, on_gpu, [n, n])
    call make(a, numbered)
    call make(b, eye)
    call tessera_copy_out(a, on_gpu, memory=tessera_memory_device)
    call tessera_copy_in(on_gpu, b, memory=tessera_memory_device, stream=c_null_ptr)
    call check_matrix(b, numbered, "a round trip through device memory")
    call check(cuda_free(address) == 0, "cudaFree")
  end subroutine
#endif

  subroutine does_arithmetic()
    real(dp) :: norms(4)
    integer :: row, col
    call make(a, numbered(:, :5))
    call make(b, minimum(:5, :))
    call tessera_add(a, b, alpha=phase(1), beta=3, op=tessera_op_transpose)
    call check_matrix(b, phase(1) * transpose(numbered(:, :5)) + 3 * minimum(:5, :), "a sum")
    call make(b, ones(:, :5))
    call tessera_add(a, b)
    call check_matrix(b, numbered(:, :5) + ones(:, :5), "a plain sum")

    call make(a, ones)
    call make(b, numbered)
    call make(c, shift)
    call tessera_multiply(a, b, c)
    call check_matrix(c, matmul(ones, numbered), "a plain product")
    call make(c, shift)
    call tessera_multiply(a, a, c, 2.0, -0.5d0, op_a=tessera_op_none, op_b=tessera_op_adjoint)
    call check_matrix(c, 2 * minimum - shift / 2, "a product")
    call make(c, eye)
    call tessera_hermitian_update(a, c, 2d0, -1d0, tessera_op_adjoint, tessera_upper)
    call check_matrix(c, 2 * matmul(adjoint(ones), ones) * transpose(abs(ones)) - eye, "a Hermitian update")

    call make(a, ones + 5 * eye)
    call make(b, minimum)
    call tessera_solve_triangular(a, b, tessera_lower, tessera_right, tessera_diagonal_unit, &
                                  tessera_op_adjoint)
    call check_matrix(b, ones, "a triangular solve")

    call make(a, ones(:, :3))
    call tessera_norm(a, norms(1))
    call tessera_norm(a, norms(2), tessera_norm_max)
    call tessera_norm(a, norms(3), tessera_norm_one)
    call tessera_norm(a, norms(4), tessera_norm_infinity)
    call check(all(abs(norms - [sqrt(3d0 * n - 3), 1d0, dble(n), 3d0]) < tolerance), "norms")

    call make(a, ones)
    call tessera_find_asymmetry(a, row, col)
    call check(row == 2 .and. col == 1, "an asymmetry")
    call tessera_symmetrize(a, tessera_lower, tessera_symmetric)
    call check_matrix(a, ones + transpose(ones) - eye, "a mirrored triangle")
    call tessera_find_asymmetry(a, row, col, tessera_symmetric)
    call check(row == 0 .and. col == 0, "no asymmetry")
  end subroutine

  subroutine fails()
    SCALAR :: singular(n, n), skewed(n, n)
    real(wp) :: too_few(3)
    real(dp) :: answer
    integer :: status, place
    singular = eye
    singular(7, 7) = 0
    call make(a, singular)
    call tessera_cholesky(a, f(1), status=status)
    call check_failure(status, tessera_error_not_positive_definite, 7, "positive definite")
    call tessera_norm(a, answer, status=status)
    call check_refusal(status, "is empty")
    skewed = eye
    skewed(2, 5) = 0.5
    call make(a, skewed)
    call tessera_cholesky(a, f(1), status=status)
    call check_failure(status, tessera_error_invalid_input, 5, "name the triangle")
    call tessera_rcond(f(1), answer, status)
    call check_refusal(status, "null pointer")

    call make(a, singular)
    call make(b, eye)
    call tessera_lu(a, f(1), status=status)
    call tessera_zero_pivot(f(1), place)
    call check(status == tessera_success .and. place == 7, "a zero pivot")
    call tessera_solve(f(1), b, status=status)
    call check_failure(status, tessera_error_singular, 7, "singular")
    call tessera_inertia(f(1), status=status)
    call check_refusal(status, "an LU factorization has no inertia")
    call make(a, singular)
    call tessera_qr(a, f(2))
    call tessera_dependent_column(f(2), place)
    call check(place == 7, "a dependent column")

    call tessera_eig(b, too_few, status=status)
    call check_refusal(status, "has 3 entries, but must have 11")
    call tessera_create(c, context, merge(tessera_float64, tessera_complex128, is_complex), n, n)
    call tessera_set(c, eye, status=status)
    call check_refusal(status, "but must be")
    call tessera_fill_tiles(c, numbered_tile, status=status)
    call check_refusal(status, "the precision of the matrix")
    call tessera_fill_tiles(a, numbered_tile, status=status)
    call check_refusal(status, "is empty")
    call tessera_add(b, b, alpha="two", status=status)
    call check_refusal(status, "alpha and beta")
    call tessera_add_entries(b, [1, 2], [(place, place = 1, merge(1, 2, rank == 0))], phase([1, 2]), status)
    call check(status == tessera_error_invalid_argument, "one rank's entries without a column")
    call check_matrix(b, eye, "a matrix after refused calls")
  end subroutine

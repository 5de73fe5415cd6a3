  subroutine does_small_operations()
    SCALAR :: expected(n, n), entries(n)
    real(dp) :: norms(n)
    complex(dp) :: total
    integer :: i
    call make(a, ones)
    call tessera_trace(a, total)
    call check(abs(total - n) < tolerance, "a trace")
    call tessera_dot(a, a, total)
    call check(abs(total - n * (n + 1) / 2) < tolerance, "the sum of an entrywise product")
    call tessera_row_norms(a, norms, tessera_norm_one)
    call check(all(abs(norms - [(i, i = 1, n)]) < tolerance), "the norms of the rows")
    call tessera_column_norms(a, norms)
    call check(all(abs(norms**2 - [(i, i = n, 1, -1)]) < tolerance), "the lengths of the columns")

    call make(b, adjoint(ones))
    call tessera_multiply_triangular(a, b, tessera_lower)
    call tessera_scale_rows(b, numbered(:, 1))
    call tessera_scale_columns(b, ones(:, 1))
    call tessera_shift_diagonal(b, 2)
    call tessera_add_to_diagonal(b, numbered(:, 2))
    call make(c, numbered(:3, :2))
    call tessera_set_block(b, 7, 4, c)
    expected = spread(numbered(:, 1), 2, n) * minimum * spread(ones(:, 1), 1, n) + eye * spread(2 + numbered(:, 2), 2, n)
    expected(7:9, 4:5) = numbered(:3, :2)
    call check_matrix(b, expected, "a triangular product that is scaled, shifted and given a block")
    call tessera_get_diagonal(b, entries)
    call check(all(abs(entries - [(expected(i, i), i = 1, n)]) < tolerance), "the diagonal")
  end subroutine

  subroutine add_numbered(each)
    type(tessera_tile), intent(in) :: each
    SCALAR, pointer :: values(:, :)
    call c_f_pointer(each%data, values, [each%leading_dimension, each%cols])
    values(:each%rows, :) = values(:each%rows, :) + numbered_tile(each%row, each%col, each%rows, each%cols)
  end subroutine

  ! The copy has left the host's array when it returns.
  recursive subroutine upload_numbered(each)
    type(tessera_tile), intent(in) :: each
#if TESSERA_CUDA
    interface
      integer(c_int) function copy_in_stream(to, from, bytes, direction, stream) bind(c, name="cudaMemcpyAsync")
        import
        type(c_ptr), value :: to, from, stream
        integer(c_size_t), value :: bytes
        integer(c_int), value :: direction
      end function
    end interface
    SCALAR, target :: values(each%leading_dimension, each%cols)
    values(:each%rows, :) = numbered_tile(each%row, each%col, each%rows, each%cols)
    if (copy_in_stream(each%data, c_loc(values), size(values, kind=c_size_t) * storage_size(values) / 8, 1, &
                       each%stream) /= 0) error stop "a copy to the GPU failed"
#endif
  end subroutine

  subroutine visits_tiles()
    integer :: status
    call make(a, minimum)
    call make(b, minimum)
    call tessera_visit_tiles(a, add_numbered, tessera_update)
    call check_matrix(a, minimum + numbered, "tiles that were updated")
    call tessera_fill_tiles_on_gpu(a, upload_numbered, status)
    if (device == tessera_device_gpu) then
      call tessera_visit_tiles_on_gpu(b, upload_numbered, tessera_update)
      call check_matrix(a, numbered, "tiles that were filled on the GPU")
      call check_matrix(b, numbered, "tiles that were updated on the GPU")
    else
      call check_refusal(status, "on GPUs")
    end if
  end subroutine

  subroutine saves_and_loads()
    character(60) :: path
    integer :: unit
    write (path, "(a, 2i0, a)") "from-fortran-", ranks, device, ".mtx"
    call make(a, numbered)
    call tessera_save(a, path)
    call tessera_load(b, context, PRECISION, path, triangle=tessera_lower)
    call check_matrix(b, numbered * abs(ones), "a triangle from a file")
    if (rank /= 0) return
    open (newunit=unit, file=path, status="old")
    close (unit, status="delete")
  end subroutine

  subroutine changes_factors()
    type(tessera_dense_report) :: report
    real(dp) :: log_abs
    call make(a, minimum(:6, :6))
    call make(b, minimum(:6, 7:))
    call make(c, minimum(7:, 7:))
    call tessera_cholesky(a, f(1))
    call tessera_extend_factors(f(1), b, c)
    call make(b, ones(:, :2))
    call tessera_update_factors(f(1), b)
    call tessera_log_det(f(1), log_abs)
    call check(abs(log_abs - log(4.0_dp)) < tolerance, "an updated determinant")
    call tessera_downdate_factors(f(1), b)
    call check_close(factor(f(1), tessera_factor_l), ones, "a factor that was extended, updated and downdated")

    call make(a, spread(ones(:, 1), 2, 4))
    call make(b, ones(:, :1))
    call tessera_solve(a, b, tessera_method_svd, report, cutoff=1d-3)
    call check(report%rank == 1, "a rank")
    call check_matrix(b, spread(eye(:1, 1), 1, 4) / 4, "a solution of least norm")
  end subroutine

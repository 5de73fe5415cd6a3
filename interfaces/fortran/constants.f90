! The enumerators of tessera.h.
module tessera_constants
  implicit none
  public

  enum, bind(c)
    enumerator :: tessera_success = 0, tessera_error_invalid_argument, tessera_error_invalid_input
    enumerator :: tessera_error_not_positive_definite, tessera_error_singular, tessera_error_zero_pivot
    enumerator :: tessera_error_no_convergence, tessera_error_overflow, tessera_error_out_of_memory
    enumerator :: tessera_error_device, tessera_error_callback, tessera_error_internal

    enumerator :: tessera_float32 = 101, tessera_float64, tessera_complex64, tessera_complex128
    enumerator :: tessera_op_none = 111, tessera_op_transpose, tessera_op_adjoint
    enumerator :: tessera_lower = 121, tessera_upper
    enumerator :: tessera_left = 131, tessera_right
    enumerator :: tessera_diagonal_stored = 141, tessera_diagonal_unit
    enumerator :: tessera_hermitian = 151, tessera_symmetric
    enumerator :: tessera_norm_frobenius = 161, tessera_norm_max, tessera_norm_one, tessera_norm_infinity
    enumerator :: tessera_column_major = 171, tessera_row_major

    enumerator :: tessera_device_auto = 201, tessera_device_cpu, tessera_device_gpu
    enumerator :: tessera_transport_auto = 211, tessera_transport_mpi, tessera_transport_nccl, &
      tessera_transport_host

    enumerator :: tessera_threads_caller = 301, tessera_threads_workers
    enumerator :: tessera_memory_host = 321, tessera_memory_device

    enumerator :: tessera_scaling_none = 401, tessera_scaling_equilibrate
    enumerator :: tessera_pivoting_threshold = 411, tessera_pivoting_none
    enumerator :: tessera_factor_l = 421, tessera_factor_u, tessera_factor_d, tessera_factor_r
    enumerator :: tessera_factor_packed, tessera_factor_q, tessera_factor_thin_q, tessera_factor_p
    enumerator :: tessera_factor_thin_p
    enumerator :: tessera_safeguards_on = 441, tessera_safeguards_off

    enumerator :: tessera_method_auto = 501, tessera_method_schur, tessera_method_fft, tessera_method_pivoted
    enumerator :: tessera_method_lu, tessera_method_cholesky, tessera_method_ldl, tessera_method_qr
  end enum
end module tessera_constants

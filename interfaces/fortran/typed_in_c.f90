! The C functions behind typed.inc. Each has an interface of its own, because gfortran 12 loses `value`
! in one that `procedure(...), bind(c)` shares.
module tessera_typed_in_c
  use, intrinsic :: iso_c_binding
  use tessera_arguments, only: c_array
  implicit none
  public

  type, bind(c) :: c_eig_options
    integer(c_int) :: triangle
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_svd_options
    logical(c_bool) :: full_u, full_v
    integer(c_int64_t) :: reserved(8) = 0
  end type

  interface
    integer(c_int) function c_set(a, row, col, values) bind(c, name="tessera_matrix_set")
      import
      type(c_ptr), value :: a
      integer(c_int64_t), value :: row, col
      type(c_array), value :: values
    end function

    integer(c_int) function c_get(a, row, col, values) bind(c, name="tessera_matrix_get")
      import
      type(c_ptr), value :: a
      integer(c_int64_t), value :: row, col
      type(c_array), value :: values
    end function

    integer(c_int) function c_tau(handle, answer) bind(c, name="tessera_factors_tau")
      import
      type(c_ptr), value :: handle
      type(c_array), value :: answer
    end function

    integer(c_int) function c_schur_pivots(handle, answer) bind(c, name="tessera_structured_schur_pivots")
      import
      type(c_ptr), value :: handle
      type(c_array), value :: answer
    end function

    integer(c_int) function c_toeplitz(context, first, second, a) bind(c, name="tessera_toeplitz")
      import
      type(c_ptr), value :: context
      type(c_array), value :: first, second
      type(c_ptr), intent(inout) :: a
    end function

    integer(c_int) function c_hankel(context, first, second, a) bind(c, name="tessera_hankel")
      import
      type(c_ptr), value :: context
      type(c_array), value :: first, second
      type(c_ptr), intent(inout) :: a
    end function

    integer(c_int) function c_block_toeplitz(context, first, second, a) bind(c, name="tessera_block_toeplitz")
      import
      type(c_ptr), value :: context
      type(c_array), value :: first, second
      type(c_ptr), intent(inout) :: a
    end function

    integer(c_int) function c_sylvester(context, first, second, a) bind(c, name="tessera_sylvester")
      import
      type(c_ptr), value :: context
      type(c_array), value :: first, second
      type(c_ptr), intent(inout) :: a
    end function

    integer(c_int) function c_from_generators(context, first, second, a) &
        bind(c, name="tessera_from_generators")
      import
      type(c_ptr), value :: context
      type(c_array), value :: first, second
      type(c_ptr), intent(inout) :: a
    end function

    integer(c_int) function c_toeplitz_from_pieces(context, n, first_row, column, row, a) &
        bind(c, name="tessera_toeplitz_from_pieces")
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: n, first_row
      type(c_array), value :: column
      type(c_ptr), value :: row
      type(c_ptr), intent(inout) :: a
    end function

    integer(c_int) function c_generators_from_pieces(context, n, first_row, g, b, a) &
        bind(c, name="tessera_generators_from_pieces")
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: n, first_row
      type(c_array), value :: g, b
      type(c_ptr), intent(inout) :: a
    end function

    integer(c_int) function c_hermitian_toeplitz(handle, values, made) &
        bind(c, name="tessera_hermitian_toeplitz")
      import
      type(c_ptr), value :: handle
      type(c_array), value :: values
      type(c_ptr), intent(inout) :: made
    end function

    integer(c_int) function c_hermitian_block_toeplitz(handle, values, made) &
        bind(c, name="tessera_hermitian_block_toeplitz")
      import
      type(c_ptr), value :: handle
      type(c_array), value :: values
      type(c_ptr), intent(inout) :: made
    end function

    integer(c_int) function c_inverse_diagonal(handle, answer) &
        bind(c, name="tessera_structured_factors_inverse_diagonal")
      import
      type(c_ptr), value :: handle
      type(c_array), value :: answer
    end function

    integer(c_int) function c_qr_from_factors(handle, values, made) bind(c, name="tessera_qr_from_factors")
      import
      type(c_ptr), value :: handle
      type(c_array), value :: values
      type(c_ptr), intent(inout) :: made
    end function

    integer(c_int) function c_fill(a, entry, user, threads) bind(c, name="tessera_matrix_fill")
      import
      type(c_ptr), value :: a, user
      type(c_funptr), value :: entry
      integer(c_int), value :: threads
    end function

    integer(c_int) function c_fill_tiles(a, fill, user, threads) bind(c, name="tessera_matrix_fill_tiles")
      import
      type(c_ptr), value :: a, user
      type(c_funptr), value :: fill
      integer(c_int), value :: threads
    end function

    integer(c_int) function c_add_entries(a, rows, cols, values) bind(c, name="tessera_matrix_add_entries")
      import
      type(c_ptr), value :: a
      integer(c_int64_t), intent(in) :: rows(*), cols(*)
      type(c_array), value :: values
    end function

    integer(c_int) function c_diagonals(factors, diagonal, off_diagonal, triangle) &
        bind(c, name="tessera_factors_diagonals")
      import
      type(c_ptr), value :: factors
      type(c_array), value :: diagonal, off_diagonal
      integer(c_int), intent(inout) :: triangle
    end function

    integer(c_int) function c_eig(a, options, values, vectors, clusters) bind(c, name="tessera_eig")
      import
      type(c_ptr), value :: a, vectors, clusters
      type(c_eig_options), intent(in) :: options
      type(c_array), value :: values
    end function

    integer(c_int) function c_generalized_eig(a, b, options, values, vectors, clusters) &
        bind(c, name="tessera_generalized_eig")
      import
      type(c_ptr), value :: a, b, vectors, clusters
      type(c_eig_options), intent(in) :: options
      type(c_array), value :: values
    end function

    integer(c_int) function c_svd(a, options, values, u, v, clusters) bind(c, name="tessera_svd")
      import
      type(c_ptr), value :: a, u, v, clusters
      type(c_svd_options), intent(in) :: options
      type(c_array), value :: values
    end function
  end interface
end module tessera_typed_in_c

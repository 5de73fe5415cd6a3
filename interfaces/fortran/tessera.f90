! Tessera for Fortran 2008: `use tessera`, and link Tessera::fortran. It is the C API of tessera.h, whose
! comments hold here too, with these differences:
!
! - Every position counts from 1, as do permutations and clusters. Ranks and grid places count from 0.
! - An array's type gives its precision, and its shape its sizes. A vector is an array of rank 1.
! - Options are optional arguments. So is `status`: without it, a failure prints its message and stops.
!   Pass them by keyword, because later releases may add more.
! - Assigning a handle makes no copy of what it holds. Destroy each one once, before it is made anew.
module tessera
  use tessera_arithmetic
  use tessera_constants
  use tessera_contexts
  use tessera_dense_solves
  use tessera_dry_runs
  use tessera_errors, only: tessera_error_index, tessera_error_message, tessera_status_name, tessera_version
  use tessera_factorizations
  use tessera_in_complex128
  use tessera_in_complex64
  use tessera_in_float32
  use tessera_in_float64
  use tessera_layouts, only: tessera_block_cyclic, tessera_layout, tessera_local_cols, tessera_local_rows, &
                             tessera_on_rank
  use tessera_matrices
  use tessera_monitoring
  use tessera_structured_matrices
  use tessera_kept_eliminations
  use tessera_tile_visits
  use tessera_types
  implicit none
  public
end module tessera

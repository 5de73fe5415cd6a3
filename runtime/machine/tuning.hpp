// Every choice of a width or a depth that depends on the device. None changes a result beyond rounding.
#pragma once

#include "tessera/context.hpp"

namespace tessera::detail {

// The caller's tuning with its zeros filled in, and the choices that callers have no say in.
struct FullTuning : Tuning {
  // Throws `invalid_argument`.
  static FullTuning of(const Tuning& wanted, bool on_gpu);

  Index widest_qr_panel = 0;  // where `qr_panel` is left 0
  // At least, where they span ranks: the squares that travel in turn are then smaller.
  Index panels_in_a_tile = 0;
  Index tiles_in_a_sum = 0;            // of a rank's column, that one worker takes together
  Index most_rotated_columns = 0;      // of a change to a Cholesky factor, beyond which products are faster
  Index narrowest_strip = 0;           // of a rank's vectors, that is worth all the chase's reflectors
  Index largest_leaf = 0;              // of divide and conquer
  Index vendor_eigenvalues_order = 0;  // up to which one vendor call is faster than our stages
  Index vendor_eigenvectors_order = 0;
  Index polar_svd_order = 0;     // up to which singular vectors come from the polar decomposition
  Index embedded_svd_order = 0;  // up to which singular values come from one vendor call
  Index cauchy_panel = 0;
  Index cauchy_segments = 0;  // for each device
  Index least_cauchy_segment = 0;
  Index schur_panel = 0;
  Index block_schur_panel = 0;
  Index schur_tiles = 0;  // for each device
  Index least_large_block = 0;
  Index dense_blocks = 0;  // across a block Toeplitz matrix, up to which dense LU is faster
  Index polynomial_leaf = 0;
  Index transform_entries = 0;  // that one task transforms, unless a column has more
  Index fft_break_even = 0;  // the order from which `fft` beats `schur`, for each generator and rank or GPU
};

}  // namespace tessera::detail

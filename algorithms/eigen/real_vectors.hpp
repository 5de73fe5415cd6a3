// The vectors of a tridiagonal or bidiagonal form are real, whatever the matrix was.
#pragma once

#include "algorithms/blas/copy.hpp"
#include "codelets/spectral/columns.hpp"

namespace tessera::detail {

// For views whose tiles conform. The source's go as soon as they have been copied.
template <Scalar T>
void move_real_vectors(TileView<Real<T>>&& vectors, const TileView<T>& target) {
  const TileView<Real<T>> source = std::move(vectors);
  for (Index j = 0; j < source.tile_cols(); ++j) {
    for (Index i = 0; i < source.tile_rows(); ++i) copy_real(source(i, j), target(i, j));
  }
}

template <Scalar T>
TileView<T> in_precision(TileView<Real<T>>&& vectors) {
  if constexpr (is_complex<T>) {
    TileView<T> result = blank_like<T>(vectors);
    move_real_vectors(std::move(vectors), result);
    return result;
  } else {
    return std::move(vectors);
  }
}

}  // namespace tessera::detail

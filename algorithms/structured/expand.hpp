// The entries of a structured matrix, on the host.
#pragma once

#include "algorithms/structured/displacement.hpp"
#include "tessera/matrix.hpp"

namespace tessera::detail {

// Entry (i, j) of G Bᵀ.
template <Scalar T>
T displacement_entry(const Displacement<T>& t, Index i, Index j) {
  T sum = 0;
  for (Index k = 0; k < t.rank; ++k) sum += t.g(k).begin()[i] * t.b(k).begin()[j];
  return sum;
}

// An entry is the sum of the displacement's entries up its diagonal. Only general generators have more than
// one there that is not 0.
template <Scalar T>
T structured_entry(const Displacement<T>& t, Index i, Index j) {
  if (t.structure == Structure::sylvester) {
    const Index shift = i < t.row_cut ? i : i - t.row_cut;
    return j < shift ? T{0} : displacement_entry(t, i - shift, j - shift);
  }
  const Index shift = std::min(i, j) / t.stride * t.stride;
  T sum = displacement_entry(t, i - shift, j - shift);
  if (t.structure == Structure::block_toeplitz) return sum;
  for (Index up = shift - 1; up >= 0; --up) sum += displacement_entry(t, i - up, j - up);
  return sum;
}

// The block at `corner`.
template <Scalar T>
void expand(const Displacement<T>& t, Position corner, HostArray<T> values) {
  for (Index j = 0; j < values.cols; ++j) {
    for (Index i = 0; i < values.rows; ++i) {
      const auto [row, col] = Position{corner.row + i, corner.col + j};
      if (i < t.stride || j < t.stride || row == t.row_cut) {
        values(i, j) = structured_entry(t, row, col);
        continue;
      }
      values(i, j) = values(i - t.stride, j - t.stride);
      if (t.structure == Structure::general) values(i, j) += displacement_entry(t, row, col);
    }
  }
}

}  // namespace tessera::detail

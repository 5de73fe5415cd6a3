// The entries of a structured matrix, from generators that every rank holds.
#pragma once

#include <algorithm>
#include <complex>
#include <vector>

#include "algorithms/structured/displacement.hpp"
#include "tessera/matrix.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Entry (i, j) of G Bᵀ.
template <class Sum, Scalar T>
Sum displacement_entry(const Displacement<T>& t, Index i, Index j) {
  Sum sum = 0;
  for (Index k = 0; k < t.rank; ++k) sum += Sum(t.g(k).begin()[i]) * Sum(t.b(k).begin()[j]);
  return sum;
}

// The sums may cancel, and a dense method would take their roundings for data, so they are kept wider.
template <Scalar T>
void expand_general(const Displacement<T>& t, Position corner, HostArray<T> values) {
  using Part = std::conditional_t<sizeof(Real<T>) == sizeof(float), double, long double>;
  using Wide = std::conditional_t<is_complex<T>, std::complex<Part>, Part>;
  std::vector<Wide> diagonals(static_cast<std::size_t>(values.rows + values.cols));
  for (Index j = 0; j < values.cols; ++j) {
    for (Index i = 0; i < values.rows; ++i) {
      const auto [row, col] = Position{corner.row + i, corner.col + j};
      Wide& sum = diagonals.begin()[i - j + values.cols];
      for (Index up = i == 0 || j == 0 ? std::min(row, col) : 0; up >= 0; --up)
        sum += displacement_entry<Wide>(t, row - up, col - up);
      values(i, j) = static_cast<T>(sum);
    }
  }
}

// The block at `corner` of a general or a Sylvester matrix, on the host.
template <Scalar T>
void expand(const Displacement<T>& t, Position corner, HostArray<T> values) {
  if (t.structure == Structure::general) return expand_general(t, corner, values);
  for (Index j = 0; j < values.cols; ++j) {
    for (Index i = 0; i < values.rows; ++i) {
      const bool is_second = corner.row + i >= t.row_cut;
      const Index place = corner.col + j - (corner.row + i) + (is_second ? t.row_cut : 0);
      values(i, j) = place < 0 ? T{0} : t.b(is_second ? 1 : 0).begin()[place];
    }
  }
}

// With `reversed`, A gets the columns in the opposite order.
template <Scalar T>
void expand_block_toeplitz(const Displacement<T>& t, bool reversed, const TileView<T>& a);

}  // namespace tessera::detail

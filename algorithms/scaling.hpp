// Diagonal scaling by powers of two, which rounds nothing. It is held as exponents, since the factor that
// brings a subnormal number to 1 is itself out of range.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// An empty list stands for zeros.
using Exponents = std::vector<int>;

// A = 2^rows · A · 2^cols, in a band.
template <Scalar T>
void scale_by_powers(const Exponents& rows, const TileView<T>& a, const Exponents& cols,
                     Band band = Band::all());

// What brings each column's largest part into [1, 2), once the rows are scaled. The entries are finite.
template <Scalar T>
Exponents column_exponents(const TileView<T>& a, const Exponents& rows);

// What brings each positive diagonal entry near 1, when applied from both sides.
template <Scalar T>
Exponents diagonal_exponents(const TileView<T>& a);

// Whether a size is so large or so small that sums of products of such numbers might leave the range.
template <Scalar T>
bool has_extreme(const std::vector<double>& sizes) {
  const double small = std::cbrt(double{std::numeric_limits<Real<T>>::min()});
  return std::ranges::any_of(sizes,
                             [&](double size) { return size > 0 && (size < small || size > 1 / small); });
}

// What brings each column's largest part near 1 when applied from both sides, for a symmetric or Hermitian
// matrix in its lower triangle. The entries are finite.
template <Scalar T>
Exponents symmetric_exponents(const TileView<T>& a);

Exponents negated(Exponents exponents);

}  // namespace tessera::detail

// Diagonal scaling by powers of two, which rounds nothing. It is held as exponents, since the factor that
// brings a subnormal number to 1 is itself out of range.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "algorithms/norms/column_stats.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <Scalar T>
inline constexpr double machine_epsilon = std::numeric_limits<Real<T>>::epsilon();

// An empty list stands for zeros.
using Exponents = std::vector<int>;

// It turns A into 2^rows · A · 2^cols.
struct DiagonalScaling {
  Exponents rows{};
  Exponents cols{};

  [[nodiscard]] bool is_identity() const { return rows.empty() && cols.empty(); }

  // The same scaling, as op(A) has it.
  [[nodiscard]] DiagonalScaling of(Op op) const {
    return op == Op::none ? *this : DiagonalScaling{cols, rows};
  }
};

// A = 2^rows · A · 2^cols, in a band.
template <Scalar T>
void scale_by_powers(const Exponents& rows, const TileView<T>& a, const Exponents& cols,
                     Band band = Band::all());

// A scaled copy.
template <Scalar T>
TileView<T> scaled_copy(const DiagonalScaling& scaling, const TileView<T>& a);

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
Exponents sum_of(Exponents first, const Exponents& second);
SharedArray<int> padded(Exponents exponents, Index length);

Exponents rounded(const LogWeights& logarithms);
LogWeights logarithms_of(std::vector<double> weights);
inline LogWeights as_weights(const Exponents& exponents) { return {exponents.begin(), exponents.end()}; }

inline DiagonalScaling inverse_of(const DiagonalScaling& scaling) {
  return {negated(scaling.rows), negated(scaling.cols)};
}

inline DiagonalScaling combined(const DiagonalScaling& first, const DiagonalScaling& second) {
  return {sum_of(first.rows, second.rows), sum_of(first.cols, second.cols)};
}

}  // namespace tessera::detail

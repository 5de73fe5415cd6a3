// What the triangle of a tall or square QR factorization is good for.
#pragma once

#include <cmath>
#include <optional>

#include "algorithms/norms/scaling.hpp"
#include "algorithms/qr/qr.hpp"

namespace tessera::detail {

// R · 2^exponents, whose columns are far from the ends of the range. Mostly that is R itself.
template <Scalar T>
struct BalancedTriangle {
  TileView<T> r;
  Exponents exponents;
};

template <Scalar T>
BalancedTriangle<T> balanced_triangle(const TileView<T>& packed);

// How far rounding may move a column out of the span of others, with this many dimensions to spare.
template <Scalar T>
double rounding_distance(Index dimensions) {
  return 4 * std::sqrt(static_cast<double>(dimensions + 4)) * machine_epsilon<T>;
}

struct Conditioning {
  double rcond = 1;                       // once the columns have length 1
  std::optional<Index> dependent_column;  // counted from 1
};

// For the R of a matrix with this many rows.
template <Scalar T>
Conditioning conditioning_of(const BalancedTriangle<T>& triangle, Index rows);

// X = R⁻¹ Qᴴ B, or with an op, X = Q R⁻ᴴ B. `work` has as many rows as Q, and holds B at its top, then X.
template <Scalar T>
void solve_qr(const Reflectors<T>& q, const TileView<T>& r, Op op, const TileView<T>& work);

}  // namespace tessera::detail

#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "tessera/bidiagonal.hpp"
#include "tests/qr/checks.hpp"

namespace tessera::test {

// With d on the diagonal, and e on the diagonal at each offset.
template <class R>
Dense condensed(const std::vector<R>& d, const std::vector<R>& e, std::initializer_list<Index> offsets) {
  return {std::ssize(d), std::ssize(d), [&](Index i, Index j) -> double {
            if (i == j) return d.at(i);
            return std::ranges::count(offsets, j - i) > 0 ? e.at(std::min(i, j)) : 0;
          }};
}

template <Scalar T>
Dense square_b(const Bidiagonal<T>& factors) {
  return condensed(factors.diagonal(), factors.off_diagonal(),
                   {factors.triangle() == Triangle::upper ? 1 : -1});
}

// The ratios of LAPACK's own tests, xHET21, xBDT01 and xUNT01, for A = Q C Pᴴ.
template <Scalar T>
void expect_reduction(const Dense& a, const Dense& q, const Dense& c, const Dense& p) {
  const double bound = lapack_bound * static_cast<double>(std::max(a.rows(), a.cols())) * epsilon<T> / 2;
  EXPECT_LE(norm(Norm::one, q * c * adjoint_of(p) - a), bound * norm(Norm::one, a));
  EXPECT_LE(norm(Norm::one, adjoint_of(q) * q - identity(q.cols())), bound);
  EXPECT_LE(norm(Norm::one, adjoint_of(p) * p - identity(p.cols())), bound);
}

// Real and symmetric if square. Their panels are rank deficient, or nearly so.
inline std::vector<Dense> degenerate_matrices(Index m, Index n) {
  const auto index_sum = [](Index i, Index j) { return static_cast<double>(i + j); };
  return {Dense(m, n),
          Dense(m, n, [](Index, Index) { return 1; }),
          Dense(m, n, [](Index i, Index j) { return i == j ? 1 : 0; }),
          Dense(m, n, [](Index i, Index j) { return i % 7 == 3 && j % 7 == 3 ? 1 : 0; }),
          Dense(m, n, [&](Index i, Index j) { return std::cos(index_sum(i, j)); }),
          Dense(m, n, [&](Index i, Index j) { return 1 / (1 + index_sum(i, j)); }),
          Dense(m, n, [&](Index i, Index j) {
            return std::cos(static_cast<double>(i * j)) * std::pow(1e-3, index_sum(i, j));
          })};
}

}  // namespace tessera::test

#pragma once

#include <algorithm>
#include <cmath>

#include "tessera/qr.hpp"
#include "tests/reference/lapack.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {

// The two ratios of LAPACK's own test, xQRT01.
template <Scalar T>
void expect_qr(const Dense& a, const Dense& q, const Dense& r) {
  const auto m = static_cast<double>(std::max<Index>(a.rows(), 1));
  const double unit = m * epsilon<T> / 2;
  EXPECT_EQ(r, triangle_of(r, Triangle::upper));
  EXPECT_LE(norm(Norm::one, q * r - a), lapack_bound * unit * norm(Norm::one, a));
  EXPECT_LE(norm(Norm::one, adjoint_of(q) * q - identity(q.cols())), lapack_bound * unit);
}

// For m ≥ n, with singular values that fall geometrically from 1.
template <Scalar T>
Dense with_condition(Index m, Index n, double condition) {
  const Dense values(n, n, [&](Index i, Index j) {
    return i == j ? std::pow(condition, -static_cast<double>(i) / static_cast<double>(n - 1)) : 0;
  });
  return LapackQr::of(random<T>(m, n, 3)).thin_q() * values * LapackQr::of(random<T>(n, n, 4)).thin_q();
}

}  // namespace tessera::test

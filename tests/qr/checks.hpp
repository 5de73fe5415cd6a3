#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>
// This needs std::complex.
#include <lapacke.h>

#include "tessera/qr.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {

inline Dense adjoint_of(const Dense& a) { return with_op(Op::adjoint, a); }

inline Dense leading(const Dense& a, Index rows, Index cols) {
  return {rows, cols, [&](Index i, Index j) { return a(i, j); }};
}

// The two ratios of LAPACK's own test, xQRT01.
template <Scalar T>
void expect_qr(const Dense& a, const Dense& q, const Dense& r) {
  const auto m = static_cast<double>(std::max<Index>(a.rows(), 1));
  const double unit = m * epsilon<T> / 2;
  EXPECT_EQ(r, triangle_of(r, Triangle::upper));
  EXPECT_LE(norm(Norm::one, q * r - a), lapack_bound * unit * norm(Norm::one, a));
  EXPECT_LE(norm(Norm::one, adjoint_of(q) * q - identity(q.cols())), lapack_bound * unit);
}

// What LAPACK's geqrf leaves, or what it is asked to accept.
struct LapackQr {
  Dense packed;
  std::vector<Dense::Value> tau;

  static LapackQr of(Dense a) {
    std::vector<Dense::Value> tau(std::min(a.rows(), a.cols()));
    LAPACKE_zgeqrf(LAPACK_COL_MAJOR, static_cast<int>(a.rows()), static_cast<int>(a.cols()), a.data(),
                   static_cast<int>(a.rows()), tau.data());
    return {std::move(a), std::move(tau)};
  }

  [[nodiscard]] Dense r() const {
    return triangle_of(leading(packed, std::ssize(tau), packed.cols()), Triangle::upper);
  }

  [[nodiscard]] Dense thin_q() const {
    const auto m = static_cast<int>(packed.rows());
    const auto k = static_cast<int>(tau.size());
    Dense q = leading(packed, m, k);
    LAPACKE_zungqr(LAPACK_COL_MAJOR, m, k, k, q.data(), m, tau.data());
    return q;
  }

  [[nodiscard]] Dense times(Side side, Op op, Dense c) const {
    const auto rows = static_cast<int>(c.rows());
    LAPACKE_zunmqr(LAPACK_COL_MAJOR, side == Side::left ? 'L' : 'R', op == Op::none ? 'N' : 'C', rows,
                   static_cast<int>(c.cols()), static_cast<int>(tau.size()), packed.data(),
                   static_cast<int>(packed.rows()), tau.data(), c.data(), rows);
    return c;
  }
};

// For m ≥ n, with singular values that fall geometrically from 1.
template <Scalar T>
Dense with_condition(Index m, Index n, double condition) {
  const Dense values(n, n, [&](Index i, Index j) {
    return i == j ? std::pow(condition, -static_cast<double>(i) / static_cast<double>(n - 1)) : 0;
  });
  return LapackQr::of(random<T>(m, n, 3)).thin_q() * values * LapackQr::of(random<T>(n, n, 4)).thin_q();
}

}  // namespace tessera::test

// What LAPACK makes of a matrix, for the suites of several algorithms.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <utility>
#include <vector>

#include "tests/reference/matrices.hpp"
// This needs std::complex.
#include <lapacke.h>

namespace tessera::test {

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

// Ascending, by the QR iteration, which shares no method with Tessera.
inline std::vector<double> lapack_eigenvalues(Dense a) {
  std::vector<double> values(a.rows());
  const auto n = static_cast<int>(a.rows());
  EXPECT_EQ(LAPACKE_zheev(LAPACK_COL_MAJOR, 'N', 'L', n, a.data(), std::max(n, 1), values.data()), 0);
  return values;
}

// Descending.
inline std::vector<double> lapack_singular_values(const Dense& a) {
  std::vector<double> values(std::min(a.rows(), a.cols()));
  const auto m = static_cast<int>(a.rows());
  // OpenBLAS 0.3.21's zgemv reads one entry past the end of a row, hence a spare column.
  Dense padded(a.rows(), a.cols() + 1, [&](Index i, Index j) { return j < a.cols() ? a(i, j) : 0; });
  if (!values.empty())
    LAPACKE_zgesdd(LAPACK_COL_MAJOR, 'N', m, static_cast<int>(a.cols()), padded.data(), m, values.data(),
                   nullptr, 1, nullptr, 1);
  return values;
}

}  // namespace tessera::test

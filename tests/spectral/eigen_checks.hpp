// What the tests of the eigensolvers hold a result against.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/reference/lapack.hpp"

namespace tessera::test {

template <class R>
Dense times_diagonal(const Dense& a, const std::vector<R>& values) {
  return {a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) * static_cast<double>(values[j]); }};
}

// Within n ε ‖A‖₂, and ascending.
template <class R>
void expect_eigenvalues(const std::vector<R>& found, const std::vector<double>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  EXPECT_TRUE(std::ranges::is_sorted(found));
  if (found.empty()) return;
  const double bound = std::max(static_cast<double>(found.size()), 10.0) * epsilon<R> *
                       std::max(-expected.front(), expected.back());
  for (std::size_t k = 0; k < found.size(); ++k) ASSERT_NEAR(found[k], expected[k], bound) << "value " << k;
}

template <class R>
void expect_eigenvectors(const Dense& a, const std::vector<R>& values, const Dense& v) {
  EXPECT_LT(scaled_residual<R>(a * v - times_diagonal(v, values), norm(Norm::one, a)), lapack_bound);
  EXPECT_LT(scaled_residual<R>(with_op(Op::adjoint, v) * v - identity(a.rows()), 1), lapack_bound);
}

// Copies of Wilkinson's W₂₁⁺, whose eigenvalues come in close pairs, joined by a small entry.
inline Dense glued_wilkinson(Index n, double glue) {
  return {n, n, [=](Index i, Index j) {
            if (i == j) return std::abs(static_cast<double>(i % 21 - 10));
            if (std::abs(i - j) > 1) return 0.0;
            return std::max(i, j) % 21 == 0 ? glue : 1.0;
          }};
}

}  // namespace tessera::test

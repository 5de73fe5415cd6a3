// Work with a known answer, for the tests that are about everything around it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {

inline constexpr Index order = 50;

inline Context context_on(MPI_Comm comm) { return Context(comm, {.device = device(), .tile = tile}); }

// The determinant of min(i, j) + 1 is 1.
inline Matrix<double> scaled_minima(const Context& on, double scale) {
  Matrix<double> a(on, order, order);
  a.fill([=](Index i, Index j) { return scale * static_cast<double>(std::min(i, j) + 1); });
  return a;
}

inline void expect_log_det(LogDet<double> result, double scale) {
  EXPECT_EQ(result.sign, 1);
  EXPECT_NEAR(result.log_abs, order * std::log(scale), 1e-9);
}

// With a scale for each group or thread, a tile that went astray changes the answer.
inline void factorize(const Context& on, double scale = 2) {
  expect_log_det(lu(scaled_minima(on, scale)).log_det(), scale);
  expect_log_det(cholesky(scaled_minima(on, scale)).log_det(), scale);
}

inline void fail_to_factorize(const Context& on) {
  EXPECT_TRUE(fails_with([&] { static_cast<void>(cholesky(scaled_minima(on, -1))); },
                         ErrorKind::not_positive_definite, 1));
}

// Reaches BLAS, LAPACK and the FFT, or their GPU counterparts, and the path of a failure.
inline void use_every_library(const Context& on) {
  factorize(on);
  fail_to_factorize(on);
  double log_abs = 0;
  for (const double value : eig(scaled_minima(on, 2)).values) log_abs += std::log(value);
  expect_log_det({1, log_abs}, 2);

  std::vector<double> column(order);
  column[0] = 3;
  const Matrix<double> tripled = multiply(toeplitz<double>(on, column), scaled_minima(on, 1));
  EXPECT_NEAR(norm(Norm::max, tripled), 3 * order, 1e-9);
}

inline int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

}  // namespace tessera::test

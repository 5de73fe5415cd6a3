// Systems whose solutions are known by construction.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <random>
#include <vector>

#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {

inline Dense by_rows(Index rows, Index cols, std::initializer_list<double> entries) {
  return {rows, cols, [&](Index i, Index j) { return entries.begin()[i * cols + j]; }};
}

inline Dense column(std::initializer_list<double> entries) {
  return by_rows(std::ssize(entries), 1, entries);
}

inline Dense ones(Index rows, Index cols = 1) {
  return {rows, cols, [](Index, Index) { return 1; }};
}

// Of |x − exact| / |exact|, or of |x| where that is 0.
inline double worst_entry_error(const Dense& x, const Dense& exact) {
  double worst = 0;
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      const double error = std::abs(x(i, j) - exact(i, j)) / (exact(i, j) == 0.0 ? 1 : std::abs(exact(i, j)));
      worst = error <= worst ? worst : error;
    }
  }
  return worst;
}

inline double relative_error(const Dense& x, const Dense& exact) {
  return norm(Norm::max, x - exact) / norm(Norm::max, exact);
}

// A diagonal of random units, up to so many decades from 1.
inline Dense units(Index n, double decades, unsigned seed) {
  const Dense powers = random(n, 1, false, seed);
  return {n, n, [&](Index i, Index j) { return i == j ? std::pow(10, decades * powers(i, 0).real()) : 0; }};
}

inline Dense reciprocal(const Dense& diagonal) {
  return {diagonal.rows(), diagonal.rows(),
          [&](Index i, Index j) { return i == j ? 1.0 / diagonal(i, i) : 0; }};
}

// As many as leave room for their squares.
template <Scalar T>
inline constexpr double decades = std::same_as<Real<T>, float> ? 6 : 20;

// Well conditioned, and of several patterns: full, tridiagonal, a wider band, triangular, and scattered.
template <Scalar T>
std::vector<Dense> patterns(Index n) {
  const Dense full = random<T>(n, n);
  const Dense dice = random(n, n, false, 7);
  const auto where = [&](double diagonal, const auto& keeps) {
    return Dense(n, n, [&](Index i, Index j) -> Dense::Value {
      if (i == j) return diagonal;
      return keeps(i, j) ? full(i, j) : 0;
    });
  };
  const double root = std::sqrt(static_cast<double>(n));
  std::vector<Index> shuffled(n);
  for (Index i = 0; i < n; ++i) shuffled[i] = (i + n / 3) % n;
  return {where(3 * root, [](Index, Index) { return true; }),
          where(4, [](Index i, Index j) { return std::abs(i - j) == 1; }),
          where(8, [](Index i, Index j) { return std::abs(i - j) <= 3; }),
          where(2 * root, [](Index i, Index j) { return i > j; }),
          rows_permuted(where(8, [&](Index i, Index j) { return dice(i, j).real() > 0.9; }), shuffled)};
}

// Well conditioned, yet partial pivoting doubles its last columns at every step.
inline Dense growing(Index n, Index columns = 1) {
  const Dense filler = random(n, n, false, 3);
  return {n, n, [&](Index i, Index j) -> Dense::Value {
            if (j == n - 1) return 1;
            if (j >= n - columns) return 0.5 + filler(i, j) / 2.0;
            if (i == j) return 1;
            return i > j ? -1 : 0;
          }};
}

// Integers with determinant 1, whose condition number grows exponentially with the order.
inline Dense unimodular(Index n, unsigned seed) {
  std::mt19937 bits(seed);
  const auto triangle = [&] {
    return Dense(n, n, [&](Index i, Index j) {
      if (i == j) return 1.0;
      return i > j ? static_cast<double>(bits() % 5) - 2 : 0;
    });
  };
  const Dense lower = triangle();
  return lower * with_op(Op::transpose, triangle());
}

inline Dense singular_up_to_rounding() { return by_rows(3, 3, {.1, .2, .3, .4, .5, .6, .7, .8, .9}); }

}  // namespace tessera::test

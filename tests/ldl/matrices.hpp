// Symmetric and Hermitian matrices that are hard to pivot.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "tessera/ldl.hpp"
#include "tests/reference/lapack.hpp"

namespace tessera::test {

// The entries of `a` times weight(i, j), which is called with i ≥ j.
template <class Weight>
Dense weighted(const Dense& a, const Weight& weight) {
  return {a.rows(), a.cols(), [&](Index i, Index j) {
            return a(i, j) * static_cast<double>(weight(std::max(i, j), std::min(i, j)));
          }};
}

// Every precision holds their entries exactly, and n is even.
template <Scalar T>
std::map<std::string, Dense> hard_matrices(Index n, Symmetry symmetry) {
  const Dense a = random_symmetric<T>(n, symmetry);
  const Index half = n / 2;
  const auto power = [](Index exponent) { return std::ldexp(1.0, static_cast<int>(exponent)); };
  return {
      {"zero diagonal", weighted(a, [](Index i, Index j) { return i != j; })},
      {"tiny diagonal", weighted(a, [](Index i, Index j) { return i == j ? 0x1p-40 : 1; })},
      {"[0 B; B' 0]", weighted(a, [&](Index i, Index j) { return j < half && i >= half; })},
      {"[0 B; B' C]", weighted(a, [&](Index i, Index /*j*/) { return i >= n / 3; })},
      {"antidiagonal", weighted(a, [&](Index i, Index j) { return i + j == n - 1; })},
      {"odd pairs",
       weighted(a, [&](Index i, Index j) { return (i == j + 1 && j % 2 == 1) || i - j == n - 1; })},
      {"arrow", weighted(a, [&](Index i, Index j) { return i == n - 1 ? 64 : Index{i == j}; })},
      {"graded", weighted(a, [&](Index i, Index j) { return power(24 * i / n + 24 * j / n); })},
      {"rising chain", weighted(a, [&](Index i, Index j) { return i == j + 1 ? power(3 * (i % 12)) : 0; })},
      {"distance", Dense(n, n, [](Index i, Index j) { return std::abs(i - j); })},
  };
}

// Q diag(w) Qᴴ for a product Q of reflections, where w alternates in sign and falls from 1 to `smallest`.
template <Scalar T>
Dense with_smallest_eigenvalue(Index n, double smallest) {
  Dense a(n, n, [&](Index i, Index j) {
    const double size = std::pow(smallest, static_cast<double>(i) / static_cast<double>(n - 1));
    return i == j ? std::copysign(size, i % 2 == 0 ? 1 : -1) : 0;
  });
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const Dense v = random<T>(n, 1, seed);
    const Dense q = identity(n) - 2 / std::pow(norm(Norm::frobenius, v), 2) * (v * with_op(Op::adjoint, v));
    a = q * a * q;
  }
  return a;
}

}  // namespace tessera::test

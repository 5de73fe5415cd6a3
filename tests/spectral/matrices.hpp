// Matrices with known singular values, on which decompositions tend to fail.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "tests/qr/checks.hpp"

namespace tessera::test {

struct KnownMatrix {
  std::string name;
  Dense a;
  std::vector<double> values;  // descending
};

// Orthonormal columns, for m ≥ n.
template <Scalar T>
Dense random_unitary(Index m, Index n, unsigned seed) {
  return LapackQr::of(random<T>(m, n, seed)).thin_q();
}

template <Scalar T>
Dense with_singular_values(Index m, const std::vector<double>& values) {
  const Index n = std::ssize(values);
  return random_unitary<T>(m, n, 5) * diagonal_matrix(n, n, values) * random_unitary<T>(n, n, 6);
}

// For m ≥ n > 1. value(t) falls as t goes from 0 to 1.
template <Scalar T>
KnownMatrix with_values(const std::string& name, Index m, Index n,
                        const std::function<double(double)>& value) {
  std::vector<double> values(n);
  for (Index i = 0; i < n; ++i) values[i] = value(static_cast<double>(i) / static_cast<double>(n - 1));
  return {name, with_singular_values<T>(m, values), values};
}

template <Scalar T>
std::vector<KnownMatrix> hard_matrices(Index m, Index n) {
  std::vector<double> of_ones(n);
  of_ones[0] = std::sqrt(static_cast<double>(m * n));
  std::vector<double> of_shift(n, 1);
  of_shift.back() = 0;
  return {
      with_values<T>("clustered at the top", m, n,
                     [](double t) { return t < 1 ? 1 - 50 * epsilon<T> * t : 1e-4; }),
      with_values<T>("clustered at the bottom", m, n, [](double t) { return t == 0 ? 1 : 3 * epsilon<T>; }),
      with_values<T>("repeated", m, n, [](double t) { return 3 - std::round(2 * t); }),
      with_values<T>("graded", m, n, [](double t) { return std::pow(epsilon<T>, t); }),
      {"rank one", Dense(m, n, [](Index, Index) { return 1; }), of_ones},
      {"shift", Dense(m, n, [](Index i, Index j) { return j == i + 1 ? 1 : 0; }), of_shift},
      {"zero", Dense(m, n), std::vector<double>(n)},
  };
}

// LAPACK's ratio for orthonormal columns.
template <Scalar T>
double orthogonality(const Dense& q) {
  return scaled_residual<T>(adjoint_of(q) * q - identity(q.cols()),
                            static_cast<double>(q.rows()) / static_cast<double>(q.cols()));
}

}  // namespace tessera::test

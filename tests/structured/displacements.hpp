// Structured matrices as the engines see them.
#pragma once

#include <algorithm>

#include "algorithms/structured/displacement.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {

// Straight from T = G Bᵀ + F T Aᵀ.
template <Scalar T>
Dense expanded(const detail::Displacement<T>& a) {
  const auto is_shifted_into = [&](Index i, Index cut) { return i - a.stride >= (i >= cut ? cut : 0); };
  const Dense both(a.n, 2 * a.rank, [&](Index i, Index j) { return Dense::Value(a.g(j)[i]); });
  Dense t(a.n, a.n);
  for (Index j = 0; j < a.n; ++j) {
    for (Index i = 0; i < a.n; ++i) {
      for (Index l = 0; l < a.rank; ++l) t(i, j) += both(i, l) * both(j, a.rank + l);
      if (is_shifted_into(i, a.row_cut) && is_shifted_into(j, a.col_cut))
        t(i, j) += t(i - a.stride, j - a.stride);
    }
  }
  return t;
}

template <Scalar T>
detail::Displacement<T> random_displacement(Index n, Index rank) {
  detail::Displacement<T> a = detail::blank_displacement<T>(detail::Structure::general, n, rank);
  const Dense values = random<T>(2 * n * rank, 1, 5);
  for (Index i = 0; i < values.rows(); ++i) a.generators[i] = Dense::as<T>(values(i, 0));
  return a;
}

template <Scalar T>
detail::Displacement<T> random_block_toeplitz(Index n, Index m) {
  detail::Displacement<T> a = random_displacement<T>(n, 2 * m);
  a.structure = detail::Structure::block_toeplitz;
  a.stride = m;
  for (Index j = 0; j < m; ++j) {
    for (Index i = 0; i < n; ++i) a.g(m + j)[i] = a.b(j)[i] = i == j ? 1 : 0;
    std::fill_n(a.b(m + j).begin(), m, T{0});
  }
  return a;
}

template <Scalar T>
detail::Displacement<T> random_sylvester(Index degree_of_f, Index degree_of_g) {
  detail::Displacement<T> a = random_displacement<T>(degree_of_f + degree_of_g, 2);
  a.structure = detail::Structure::sylvester;
  a.row_cut = degree_of_g;
  std::fill_n(a.generators.begin(), 2 * a.n, T{0});
  a.g(0)[0] = a.g(1)[a.row_cut] = 1;
  std::ranges::fill(a.b(0).subspan(degree_of_f + 1), T{0});
  std::ranges::fill(a.b(1).subspan(degree_of_g + 1), T{0});
  return a;
}

}  // namespace tessera::test

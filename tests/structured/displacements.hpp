// Structured matrices as the engines see them.
#pragma once

#include <algorithm>

#include "algorithms/structured/displacement.hpp"
#include "api/call.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {

// With entry(i, j) in [G B].
template <Scalar T, class EntryOf>
detail::Displacement<T> displacement_of(const detail::DisplacementShape& shape, const EntryOf& entry,
                                        const Context& on = context()) {
  detail::Displacement<T> a = detail::blank_displacement<T>(detail::Internals::graph(on), shape);
  for (Index j = 0; j < 2 * a.rank; ++j) {
    for (Index i = 0; i < a.n; ++i) a.generators.set({i, j, Dense::as<T>(entry(i, j))});
  }
  return a;
}

// Straight from T = G Bᵀ + F T Aᵀ.
template <Scalar T>
Dense expanded(const detail::Displacement<T>& scattered) {
  const detail::Displacement<T> a = scattered.gathered();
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
auto random_generators(Index n, Index rank) {
  return [n, values = random<T>(2 * n * rank, 1, 5)](Index i, Index j) { return values(i + j * n, 0); };
}

template <Scalar T>
detail::Displacement<T> random_displacement(const detail::DisplacementShape& shape) {
  return displacement_of<T>(shape, random_generators<T>(shape.n, shape.rank));
}

template <Scalar T>
detail::Displacement<T> random_block_toeplitz(Index n, Index m) {
  const auto drawn = random_generators<T>(n, 2 * m);
  return displacement_of<T>({detail::Structure::block_toeplitz, n, 2 * m, m},
                            [&](Index i, Index j) -> Dense::Value {
                              if (j >= m && j < 3 * m) return i == j % m ? 1 : 0;
                              return j >= m && i < m ? 0 : drawn(i, j);
                            });
}

template <Scalar T>
detail::Displacement<T> random_sylvester(Index degree_of_f, Index degree_of_g) {
  const Index n = degree_of_f + degree_of_g;
  const auto drawn = random_generators<T>(n, 2);
  return displacement_of<T>({detail::Structure::sylvester, n, 2, 1, degree_of_g},
                            [&](Index i, Index j) -> Dense::Value {
                              if (j < 2) return i == j * degree_of_g ? 1 : 0;
                              return i > (j == 2 ? degree_of_f : degree_of_g) ? 0 : drawn(i, j);
                            });
}

}  // namespace tessera::test

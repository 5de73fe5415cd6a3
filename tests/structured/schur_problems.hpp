// Structured matrices of every kind that need no pivoting, beside dense copies made from their definitions.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tessera/structured.hpp"
#include "tests/reference/matrices.hpp"

namespace tessera::test {

// Random, with row i scaled by a power of two near 1 / (4 (i + 1)), so that sums stay small and exact.
template <Scalar T>
Dense decaying(Index rows, Index cols, unsigned seed) {
  const Dense a = random<T>(rows, cols, seed);
  return {rows, cols, [&](Index i, Index j) { return a(i, j) * std::exp2(-2 - std::logb(i + 1)); }};
}

template <Scalar T>
struct Example {
  std::string name;
  Structured<T> matrix;
  Dense dense;
};

template <Scalar T>
Example<T> block_toeplitz_example(const Context& context, Index blocks, Index m) {
  const Index n = blocks * m;
  const Dense below = decaying<T>(n, m, 1) + Dense(n, m, [](Index i, Index j) { return i == j ? 2 : 0; });
  const Dense above = decaying<T>(n, m, 2);
  const Dense a(n, n, [&](Index i, Index j) {
    return i / m >= j / m ? below(i - j / m * m, j % m) : above(j - i / m * m, i % m);
  });
  const std::vector<T> all = values_of<T>(a);
  return {"block Toeplitz " + std::to_string(m),
          block_toeplitz<T>(context, column_major(all.data(), n, m), column_major(all.data(), m, n, n)), a};
}

template <Scalar T>
Example<T> toeplitz_example(const Context& context, Index n) {
  const Dense a = block_toeplitz_example<T>(context, n, 1).dense;
  const auto first_column = [n](const Dense& x) { return values_of<T>(Dense(n, 1, x)); };
  return {"Toeplitz", toeplitz<T>(context, first_column(a), first_column(with_op(Op::transpose, a))), a};
}

template <Scalar T>
Example<T> hankel_example(const Context& context, Index n) {
  const Dense t = block_toeplitz_example<T>(context, n, 1).dense;
  const Dense a(n, n, [&](Index i, Index j) { return t(i, n - 1 - j); });
  const Dense last_row(n, 1, [&](Index j, Index) { return a(n - 1, j); });
  return {"Hankel", hankel<T>(context, values_of<T>(Dense(n, 1, a)), values_of<T>(last_row)), a};
}

// The roots of f lie inside the unit circle, and those of g outside.
template <Scalar T>
Example<T> sylvester_example(const Context& context, Index degree_f, Index degree_g) {
  Dense f = decaying<T>(degree_f + 1, 1, 3);
  const Dense reversed = decaying<T>(degree_g + 1, 1, 4);
  Dense g(degree_g + 1, 1, [&](Index i, Index) { return reversed(degree_g - i, 0); });
  f(0, 0) = 2;
  g(degree_g, 0) = -3;
  const Dense a(degree_f + degree_g, degree_f + degree_g, [&](Index i, Index j) {
    const Dense& p = i < degree_g ? f : g;
    const Index k = j - (i < degree_g ? i : i - degree_g);
    return k >= 0 && k < p.rows() ? p(k, 0) : 0;
  });
  return {"Sylvester", sylvester<T>(context, values_of<T>(f), values_of<T>(g)), a};
}

template <Scalar T>
Example<T> general_example(const Context& context, Index n, Index rank) {
  Dense g = decaying<T>(n, rank, 5);
  Dense b = decaying<T>(n, rank, 6);
  g(0, rank - 1) = b(0, rank - 1) = 2;
  Dense a = g * with_op(Op::transpose, b);
  for (Index j = 1; j < n; ++j) {
    for (Index i = 1; i < n; ++i) a(i, j) += a(i - 1, j - 1);
  }
  return {"rank " + std::to_string(rank),
          from_generators<T>(context, column_major<const T>(values_of<T>(g).data(), n, rank),
                             column_major<const T>(values_of<T>(b).data(), n, rank)),
          a};
}

// Of orders near n, which is at least 8.
template <Scalar T>
std::vector<Example<T>> examples(const Context& context, Index n) {
  return {toeplitz_example<T>(context, n),
          hankel_example<T>(context, n + 1),
          block_toeplitz_example<T>(context, n / 3, 3),
          sylvester_example<T>(context, n - 5, 5),
          sylvester_example<T>(context, n / 3, n - n / 3),
          general_example<T>(context, n, 1),
          general_example<T>(context, n, 3),
          general_example<T>(context, n, 7)};
}

}  // namespace tessera::test

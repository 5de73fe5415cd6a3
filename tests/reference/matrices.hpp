// Plain matrices that the suites of several algorithms use.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "tests/support/dense.hpp"

namespace tessera::test {

inline Dense adjoint_of(const Dense& a) { return with_op(Op::adjoint, a); }

inline Dense leading(const Dense& a, Index rows, Index cols) {
  return {rows, cols, [&](Index i, Index j) { return a(i, j); }};
}

// Column-major, and rounded to T.
template <Scalar T>
std::vector<T> values_of(const Dense& a) {
  std::vector<T> values(static_cast<std::size_t>(a.rows() * a.cols()));
  std::transform(a.data(), a.data() + values.size(), values.begin(), Dense::as<T>);
  return values;
}

inline Dense by_rows(std::initializer_list<std::initializer_list<Dense::Value>> rows) {
  return {std::ssize(rows), std::ssize(*rows.begin()),
          [&](Index i, Index j) { return rows.begin()[i].begin()[j]; }};
}

inline Dense diagonal_matrix(Index rows, Index cols, const std::vector<double>& values) {
  return {rows, cols, [&](Index i, Index j) { return i == j ? values.at(i) : 0; }};
}

template <class R>
Dense diagonal_matrix(const std::vector<R>& values) {
  return diagonal_matrix(std::ssize(values), std::ssize(values), {values.begin(), values.end()});
}

// Its Cholesky factor is all ones.
inline Dense minij(Index n) {
  return {n, n, [](Index i, Index j) { return std::min(i, j) + 1; }};
}

inline Op mirror(Symmetry symmetry) { return symmetry == Symmetry::hermitian ? Op::adjoint : Op::transpose; }

template <Scalar T>
Dense random_symmetric(Index n, Symmetry symmetry = Symmetry::hermitian, unsigned seed = 1) {
  const Dense a = random<T>(n, n, seed);
  return a + with_op(mirror(symmetry), a);
}

}  // namespace tessera::test

// Checks of explicit factors on the problem's probes, for Tessera's matrices and a peer's arrays alike.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "bench/peers/products.hpp"
#include "bench/problem.hpp"

namespace tessera::bench {

/// A square factor F, as the function that returns op(F) X.
template <Scalar T>
using Operator = std::function<Matrix<T>(Op op, const Matrix<T>& x)>;

template <Scalar T>
Operator<T> as_operator(const Matrix<T>& factor) {
  return [&](Op op, const Matrix<T>& x) { return times(op, factor, x); };
}

template <Scalar T>
Operator<T> as_operator(const auto& peer, auto& factor) {
  return [&](Op op, const Matrix<T>& x) { return times(peer, op, factor, x); };
}

/// diag(values) X
template <Scalar T>
Matrix<T> rows_scaled(const std::vector<Real<T>>& values, Matrix<T> x) {
  const std::vector<T> entries = x.gather();
  const auto old = column_major(entries.data(), x.rows(), x.cols());
  x.fill([&](Index i, Index j) { return values[static_cast<std::size_t>(i)] * old(i, j); });
  return x;
}

/// How far `found` is from A X, relative to itself.
template <Scalar T>
double product_error(Problem<T>& problem, Matrix<T> found) {
  return io::product_residual(std::move(found), Op::none, problem.matrix(), Op::none, problem.probes());
}

/// ‖Qᴴ Q X − X‖ / ‖X‖
template <Scalar T>
double orthogonality_error(const Problem<T>& problem, const Operator<T>& q) {
  const Matrix<T> x = problem.probes();
  Matrix<T> difference = q(Op::adjoint, q(Op::none, x));
  add(-1, Op::none, x, 1, difference);
  return norm(Norm::frobenius, difference) / norm(Norm::frobenius, x);
}

}  // namespace tessera::bench

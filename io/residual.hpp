// Normwise relative errors, in the Frobenius norm, with which the programs check their results.
#pragma once

#include <cmath>
#include <limits>

#include "tessera/arithmetic.hpp"
#include "tessera/matrix.hpp"

namespace tessera::io {

/// ‖A − op_left(left) · op_right(right)‖ / ‖A‖
template <Scalar T>
double product_residual(Matrix<T> a, Op op_left, const Matrix<T>& left, Op op_right, const Matrix<T>& right) {
  const double size = norm(Norm::frobenius, a);
  multiply(-1, op_left, left, op_right, right, 1, a);
  const double error = norm(Norm::frobenius, a);
  return error == 0 ? 0 : error / size;
}

/// ‖op(A) X − image‖ / (‖A‖ ‖X‖)
template <Scalar T>
double image_residual(Op op, const Matrix<T>& a, const Matrix<T>& x, Matrix<T> image) {
  multiply(-1, op, a, Op::none, x, 1, image);
  const double error = norm(Norm::frobenius, image);
  return error == 0 ? 0 : error / norm(Norm::frobenius, a) / norm(Norm::frobenius, x);
}

/// ‖I − Qᴴ Y‖ / ‖I‖
template <Scalar T>
double orthogonality(const Matrix<T>& q, const Matrix<T>& y) {
  Matrix<T> identity(q.context(), q.cols(), q.cols(), q.tile());
  identity.add_to_diagonal(T{1});
  return product_residual(std::move(identity), Op::adjoint, q, Op::none, y);
}

template <Scalar T>
double orthogonality(const Matrix<T>& q) {
  return orthogonality(q, q);
}

/// ‖B − A X‖ / (‖A‖ ‖X‖ + ‖B‖)
template <Scalar T>
double solve_residual(const Matrix<T>& a, const Matrix<T>& x, Matrix<T> b) {
  // The product of the norms may be beyond a double's range, and so may the terms of A X.
  const long double size = static_cast<long double>(norm(Norm::frobenius, a)) * norm(Norm::frobenius, x) +
                           norm(Norm::frobenius, b);
  const Real<T> shrink =
      size < std::numeric_limits<Real<T>>::max() ? 1 : std::sqrt(std::numeric_limits<Real<T>>::min());
  Matrix<T> shrunk(x.context(), x.rows(), x.cols(), x.tile());
  add(shrink, Op::none, x, 0, shrunk);
  multiply(-1, Op::none, a, Op::none, shrunk, shrink, b);
  const double error = norm(Norm::frobenius, b);
  return error == 0 ? 0 : static_cast<double>(error / size / shrink);
}

}  // namespace tessera::io

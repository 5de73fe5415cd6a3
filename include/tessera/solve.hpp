// Dense solves and determinants in one call, which checks its result and says how far to trust it.
#pragma once

#include "tessera/matrix.hpp"
#include "tessera/method.hpp"
#include "tessera/types.hpp"

namespace tessera {

struct DenseSolve {
  Method method = Method::automatic;  ///< The one that gave the result.
  double rcond = 1;
  double error_bound = 0;
  double backward_error = 0;
};

template <Scalar T>
struct DenseLogDet : LogDet<T> {
  Method method = Method::automatic;  ///< The one that gave the result.
  double rcond = 1;
  double error_bound = 0;
  bool singular = false;
};

template <Scalar T>
DenseSolve solve(const Matrix<T>& a, Matrix<T>& b, Method method = Method::automatic);

template <Scalar T>
[[nodiscard]] DenseLogDet<T> log_det(const Matrix<T>& a, Method method = Method::automatic);

}  // namespace tessera

#pragma once

#include <concepts>
#include <optional>

#include "tessera/matrix.hpp"
#include "tessera/method.hpp"
#include "tessera/types.hpp"

namespace tessera {

struct MixedSolve {
  /// Each is a solve with the single-precision factors and a product with A. Those before a fallback count.
  int iterations = 0;

  /// Whether the solution comes from `solve(a, b)`, in double precision, after all.
  bool fell_back = false;

  /// After a fallback, what that call reported.
  std::optional<double> rcond{};
  std::optional<double> error_bound{};
  std::optional<Method> method{};
};

/// B = A⁻¹ B to double precision, from an LU in single precision. It needs memory for half of A, or for all
/// of A if it falls back. Throws `singular` if A is singular to working precision.
template <Scalar T>
  requires std::same_as<Real<T>, double>
MixedSolve solve_mixed(const Matrix<T>& a, Matrix<T>& b);

}  // namespace tessera

#pragma once

#include <concepts>
#include <optional>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

struct MixedSolve {
  /// Each is a solve with the single-precision factors and a product with A. Those before a fallback count.
  int iterations = 0;

  /// Whether the solution comes from an equilibrated LU in double precision after all.
  bool fell_back = false;

  /// After a fallback, `Lu::rcond` of those factors. A matrix that is singular to working precision always
  /// falls back.
  std::optional<double> rcond{};
};

/// B = A⁻¹ B to double precision, from an LU in single precision. It needs memory for half of A, or for all
/// of A if it falls back. Throws `singular` if the fallback meets a zero pivot.
template <Scalar T>
  requires std::same_as<Real<T>, double>
MixedSolve solve_mixed(const Matrix<T>& a, Matrix<T>& b);

}  // namespace tessera

#pragma once

#include <optional>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

struct PolarOptions {
  /// Whether to compute H and the residual.
  bool with_h = true;

  /// Takes A for upper triangular, and reads nothing below its diagonal. That saves a QR factorization, as
  /// zeros there do.
  bool upper_triangular = false;

  /// The size of the random perturbation that a singular A gets, relative to A in the Frobenius norm, from 0
  /// to 1. The default is the precision's epsilon.
  std::optional<double> perturbation{};
};

/// A = U H, where U has A's shape and orthonormal columns, and H is Hermitian positive semidefinite.
template <Scalar T>
struct Polar {
  Matrix<T> u;
  Matrix<T> h;  ///< 0 × 0 unless it was asked for.

  /// ‖R − Qᴴ U H‖ / ‖R‖ in the Frobenius norm, where A = Q R. Up to rounding, that is ‖A − U H‖ / ‖A‖.
  std::optional<double> residual{};

  /// The Frobenius norm of A.
  double norm = 0;

  /// An estimate of A's smallest singular value over its largest. Below epsilon, A counts as singular.
  double rcond = 1;

  /// As in the options, or 0 if A got none.
  double perturbation = 0;

  int iterations = 0;
};

/// For an m × n matrix with m ≥ n. Throws `no_convergence` if it is singular and the perturbation too small.
template <Scalar T>
[[nodiscard]] Polar<T> polar(Matrix<T> a, const PolarOptions& options = {});

}  // namespace tessera

// Dense solves and determinants in one call, which checks its result and says how far to trust it.
//
// The matrix is balanced, so that the units of its rows and columns do not change the answer. `method` is the
// factorization to try first: `lu`, `qr`, or for a matrix with that symmetry, `cholesky` or `ldl`.
// `automatic` is LU for a square matrix, and QR for any other. Where pivots grow, the call turns to QR. A
// stays as it is, so there must be room for a copy.
#pragma once

#include <optional>
#include <vector>

#include "tessera/matrix.hpp"
#include "tessera/method.hpp"
#include "tessera/types.hpp"

namespace tessera {

struct DenseSolve {
  Method method = Method::automatic;  ///< The one that gave the result.
  /// An estimate of the reciprocal condition number of the balanced matrix; if it is not square, as
  /// `Qr::rcond`.
  double rcond = 1;
  /// On ‖x − exact‖∞ / ‖x‖∞, for every column. Like LAPACK's, it rests on an estimate, and is mostly far too
  /// large.
  double error_bound = 0;
};

/// Its `rcond` is the ratio of the last singular value that counts to the first.
struct SvdSolve : DenseSolve {
  Index rank = 0;
  std::vector<double> singular_values{};
};

template <Scalar T>
struct DenseLogDet : LogDet<T> {
  Method method = Method::automatic;
  double rcond = 1;
  /// On the error of log det, which is the relative error of det. It comes from random probes, with a margin.
  double error_bound = 0;
  /// To working precision. The determinant may then be 0, whatever is given here, and the bound is infinite.
  bool singular = false;
};

/// Replaces B by A⁻¹ B, by the X that minimizes ‖A X − B‖ if A is tall, or by the X of least norm with A X =
/// B if it is wide. X is refined until each equation's residual is no more than its own rounding. Throws
/// `singular` if X would have no correct digit, and `overflow` if it is too large or too small for the
/// precision. B then stays as it was.
template <Scalar T>
DenseSolve solve(const Matrix<T>& a, Matrix<T>& b, Method method = Method::automatic);

/// For an A of any shape and rank: replaces B by the X of least norm among those that minimize ‖A X − B‖.
/// Singular values up to `cutoff` times the largest count as 0. By default that is their own rounding, 4 ε
/// √(max(m, n) + 4), as it is for `solve` with the method `svd`. A is not balanced, since the least norm
/// depends on the units.
template <Scalar T>
SvdSolve solve_by_svd(const Matrix<T>& a, Matrix<T>& b, std::optional<double> cutoff = {});

template <Scalar T>
[[nodiscard]] DenseLogDet<T> log_det(const Matrix<T>& a, Method method = Method::automatic);

/// The same, but a matrix that leaves no room for a copy is factorized in place. Its error bound is then far
/// larger, and if its pivots grow, the call throws `out_of_memory`.
template <Scalar T>
[[nodiscard]] DenseLogDet<T> log_det(Matrix<T>&& a, Method method = Method::automatic);

}  // namespace tessera

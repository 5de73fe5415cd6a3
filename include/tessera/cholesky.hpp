#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

/// A = L Lᴴ = Uᴴ U, for a Hermitian positive definite A. Equilibrated, S A S = L Lᴴ with a diagonal S.
template <Scalar T>
class Cholesky {
 public:
  /// Factorizes in place. Throws `not_positive_definite`. With a triangle, only that is read or written, and
  /// the imaginary parts of the diagonal count as 0. Without, the lower one is written, and A must be
  /// Hermitian as `find_asymmetry` judges it, or such a matrix's lower triangle: else `invalid_input`.
  explicit Cholesky(Matrix<T> a, std::optional<Triangle> triangle = {}, Scaling scaling = Scaling::none);

  /// Adopts what LAPACK's potrf leaves. `norm` is the 1-norm of A, which only `rcond` uses.
  [[nodiscard]] static Cholesky from_factor(Matrix<T> packed, Triangle triangle, double norm);

  /// B = A⁻¹ B. Like `inverse`, it throws `singular` if A is singular to working precision.
  void solve(Matrix<T>& b) const;

  /// Both triangles of A⁻¹.
  [[nodiscard]] Matrix<T> inverse() const;

  [[nodiscard]] LogDet<T> log_det() const;

  /// An estimate of 1 / (‖A‖₁ ‖A⁻¹‖₁), from a few solves. It is never too small, and rarely 3 times too
  /// large.
  [[nodiscard]] double rcond() const;

  /// A copy of L or of U = Lᴴ, with zeros in the other triangle.
  [[nodiscard]] Matrix<T> lower() const;
  [[nodiscard]] Matrix<T> upper() const;

  /// The factor in the triangle that was named, or the lower, and the caller's values in the other.
  [[nodiscard]] const Matrix<T>& packed() const { return packed_; }

  /// For later solves and inverses. Every rank sets the same.
  void set_safeguards(Safeguards safeguards) { safeguards_ = safeguards; }

 private:
  friend struct detail::Internals;
  Cholesky(Matrix<T> packed, Triangle triangle, double norm);

  Matrix<T> packed_;
  Triangle triangle_;
  std::optional<double> norm_;  // the caller's, of an adopted factor
  Safeguards safeguards_ = Safeguards::on;
  std::shared_ptr<detail::GuardedSolver<T>> solver_;
};

template <Scalar T>
[[nodiscard]] Cholesky<T> cholesky(Matrix<T> a, std::optional<Triangle> triangle = {},
                                   Scaling scaling = Scaling::none) {
  return Cholesky<T>(std::move(a), triangle, scaling);
}

}  // namespace tessera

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

  /// These turn it into the factorization of A + V Vᴴ, of A − V Vᴴ, and of [A B; Bᴴ C], in O(k n²) for k
  /// columns of V or B. C is read as the constructor reads A. They need room for a copy of the factor. If the
  /// new matrix is not positive definite they throw `not_positive_definite`, and the factorization stays as
  /// it was.
  void update(const Matrix<T>& v);
  void downdate(const Matrix<T>& v);
  void extend(const Matrix<T>& b, const Matrix<T>& c, std::optional<Triangle> triangle = {});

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
  [[nodiscard]] Triangle triangle() const { return triangle_; }

  /// For later solves and inverses. Every rank sets the same.
  void set_safeguards(Safeguards safeguards) { safeguards_ = safeguards; }

 private:
  friend struct detail::Internals;
  Cholesky(Matrix<T> packed, Triangle triangle, double norm);
  void modify(const Matrix<T>& v, bool adds);

  Matrix<T> packed_;
  Triangle triangle_;
  std::optional<double> norm_;  // the caller's, of an adopted factor
  bool is_modified_ = false;    // so that no norm is known
  Safeguards safeguards_ = Safeguards::on;
  std::shared_ptr<detail::GuardedSolver<T>> solver_;
};

template <Scalar T>
[[nodiscard]] Cholesky<T> cholesky(Matrix<T> a, std::optional<Triangle> triangle = {},
                                   Scaling scaling = Scaling::none) {
  return Cholesky<T>(std::move(a), triangle, scaling);
}

}  // namespace tessera

#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

/// P A = L U with partial pivoting, for an m × n matrix. Equilibrated, P R A C = L U with diagonal R and C.
/// If A is square, and its rows or its columns differ in size by more than a factor of 10, the pivots are
/// those of a balanced matrix, so that the rows' units cannot spoil a solve. Entries of L may then exceed 1.
/// On a grid of several rows a tournament chooses the pivots, which lets entries of L reach 8. With the
/// safeguards off, the pivots are always LAPACK's. `solve`, `inverse`, `log_det` and `rcond` need m = n.
template <Scalar T>
class Lu {
 public:
  /// Factorizes in place. A singular matrix is no error here: see `zero_pivot`.
  explicit Lu(Matrix<T> a, Scaling scaling = Scaling::none, Safeguards safeguards = Safeguards::on);

  /// Adopts what LAPACK's getrf leaves. `norm` is the 1-norm of A, which only `rcond` uses.
  [[nodiscard]] static Lu from_factors(Matrix<T> packed, std::vector<Index> pivots, double norm);

  /// B = op(A)⁻¹ B. Like `inverse`, it throws `singular` if A is singular to working precision, or if the
  /// pivots grew so much that the factors are spoiled.
  void solve(Matrix<T>& b, Op op = Op::none) const;

  [[nodiscard]] Matrix<T> inverse() const;

  /// It too throws `singular` if the pivots grew too much.
  [[nodiscard]] LogDet<T> log_det() const;

  /// An estimate of 1 / (‖A‖₁ ‖A⁻¹‖₁), from a few solves. It is never too small, and rarely 3 times too
  /// large.
  [[nodiscard]] double rcond() const;

  /// Copies of L, m × min(m, n) with a unit diagonal, and of U, min(m, n) × n.
  [[nodiscard]] Matrix<T> lower() const;
  [[nodiscard]] Matrix<T> upper() const;

  /// L below the diagonal, and U on and above it. This and the following calls are not collective.
  [[nodiscard]] const Matrix<T>& packed() const { return packed_; }

  /// Row i of P A is row permutation[i] of A, counted from 0.
  [[nodiscard]] std::vector<Index> permutation() const;

  /// LAPACK's form: step i swapped rows i and pivots[i − 1], both counted from 1.
  [[nodiscard]] const std::vector<Index>& pivots() const { return pivots_; }

  /// The first exact zero on U's diagonal, counted from 1.
  [[nodiscard]] std::optional<Index> zero_pivot() const;

  /// For later calls. Every rank sets the same.
  void set_safeguards(Safeguards safeguards) { safeguards_ = safeguards; }

 private:
  Lu(Matrix<T> packed, std::vector<Index> pivots, double norm);

  Matrix<T> packed_;
  std::vector<Index> pivots_;
  std::optional<Index> zero_pivot_;
  double diagonal_growth_ = 0;
  std::optional<double> norm_;  // of A, unless the factors are equilibrated
  Safeguards safeguards_ = Safeguards::on;
  std::shared_ptr<detail::GuardedSolver<T>> solver_;  // if A is square
};

template <Scalar T>
[[nodiscard]] Lu<T> lu(Matrix<T> a, Scaling scaling = Scaling::none, Safeguards safeguards = Safeguards::on) {
  return Lu<T>(std::move(a), scaling, safeguards);
}

}  // namespace tessera

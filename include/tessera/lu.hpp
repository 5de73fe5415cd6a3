#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

/// P A = L U with partial pivoting, for an m × n matrix. Equilibrated, P R A C = L U with diagonal R and C.
/// `solve`, `inverse`, `log_det` and `rcond` need m = n.
template <Scalar T>
class Lu {
 public:
  /// Factorizes in place. A singular matrix is no error here: see `zero_pivot`.
  explicit Lu(Matrix<T> a, Scaling scaling = Scaling::none);

  /// Adopts what LAPACK's getrf leaves. `norm` is the 1-norm of A, which only `rcond` uses.
  [[nodiscard]] static Lu from_factors(Matrix<T> packed, std::vector<Index> pivots, double norm);

  /// B = op(A)⁻¹ B. Throws `singular` if there is a zero pivot, as `inverse` does.
  void solve(Matrix<T>& b, Op op = Op::none) const;

  [[nodiscard]] Matrix<T> inverse() const;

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

 private:
  Lu(Matrix<T> packed, std::vector<Index> pivots, double norm);

  Matrix<T> packed_;
  std::vector<Index> pivots_;
  std::vector<T> diagonal_;
  double norm_ = 0;
  std::vector<int> row_exponents_;  // of R and C; empty without scaling
  std::vector<int> col_exponents_;
};

template <Scalar T>
[[nodiscard]] Lu<T> lu(Matrix<T> a, Scaling scaling = Scaling::none) {
  return Lu<T>(std::move(a), scaling);
}

}  // namespace tessera

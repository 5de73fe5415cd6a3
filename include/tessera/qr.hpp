#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

/// A = Q R for an m × n matrix, where Q is a product of min(m, n) Householder reflectors and R has a real
/// diagonal. Equilibrated, which needs m = n, it is D A E = Q R with diagonal D and E.
/// For complex matrices, no `op` here may be `transpose`.
template <Scalar T>
class Qr {
 public:
  /// Factorizes in place. Rank deficiency is no error here: see `dependent_column`.
  explicit Qr(Matrix<T> a, Scaling scaling = Scaling::none);

  /// Adopts what LAPACK's geqrf leaves.
  [[nodiscard]] static Qr from_factors(Matrix<T> packed, std::vector<T> tau);

  /// C = op(Q) C or C op(Q), with the full m × m Q, which is not formed.
  void apply_q(Side side, Op op, Matrix<T>& c) const;

  /// Replaces B by the X that minimizes ‖A X − B‖, or with an `op`, by the X of least norm that has Aᴴ X = B.
  /// Needs m ≥ n. Throws `singular` if there is a dependent column. If some rows far outweigh the others, the
  /// factors keep a copy of A, and this works as `solve(a, b)` does.
  void solve(Matrix<T>& b, Op op = Op::none) const;

  /// Needs m = n.
  [[nodiscard]] LogDet<T> log_det() const;

  /// An estimate of 1 / (‖R‖₁ ‖R⁻¹‖₁), once R's columns are scaled to length 1. Needs m ≥ n.
  [[nodiscard]] double rcond() const;

  /// If A is rank deficient to working precision, the first column that those before it span, counted from 1.
  /// The scale of the columns plays no part. Needs m ≥ n.
  [[nodiscard]] std::optional<Index> dependent_column() const;

  /// The first min(m, n) columns of Q, and all m of them.
  [[nodiscard]] Matrix<T> thin_q() const;
  [[nodiscard]] Matrix<T> full_q() const;

  /// A copy of R, min(m, n) × n.
  [[nodiscard]] Matrix<T> r() const;

  /// LAPACK's form, which ormqr and orgqr accept: the reflectors below the diagonal, R on and above it, and
  /// the reflectors' scalars. These two calls are not collective.
  [[nodiscard]] const Matrix<T>& packed() const { return packed_; }
  [[nodiscard]] const std::vector<T>& tau() const { return tau_; }

  /// For later solves. Every rank sets the same.
  void set_safeguards(Safeguards safeguards) { safeguards_ = safeguards; }

 private:
  struct State;
  Qr(Matrix<T> packed, std::vector<T> tau);
  void estimate_conditioning() const;

  Matrix<T> packed_;
  std::vector<T> tau_;
  Safeguards safeguards_ = Safeguards::on;
  std::shared_ptr<State> state_;
};

template <Scalar T>
[[nodiscard]] Qr<T> qr(Matrix<T> a, Scaling scaling = Scaling::none) {
  return Qr<T>(std::move(a), scaling);
}

/// The X of `solve(a, b, Method::qr)`, which is in solve.hpp: least squares if A is tall, least norm if wide.
template <Scalar T>
[[nodiscard]] Matrix<T> least_squares(const Matrix<T>& a, const Matrix<T>& b);

}  // namespace tessera

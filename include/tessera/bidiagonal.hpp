#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

/// Qᴴ A P = B for an m × n matrix, where Q and P are unitary, and B is real and bidiagonal: upper if m ≥ n,
/// and else lower. For complex matrices, no `op` here may be `transpose`.
template <Scalar T>
class Bidiagonal {
 public:
  /// Reduces A, whose memory then holds reflectors. Throws `overflow` if an entry of B is out of range.
  explicit Bidiagonal(Matrix<T> a);

  /// B's min(m, n) diagonal entries, the one fewer beside them, and on which side those are. Entries may be
  /// negative. These three calls are not collective.
  [[nodiscard]] const std::vector<Real<T>>& diagonal() const;
  [[nodiscard]] const std::vector<Real<T>>& off_diagonal() const;
  [[nodiscard]] Triangle triangle() const;

  /// C = op(Q) C or C op(Q), with the full m × m Q, which is not formed. The same for the n × n P.
  void apply_q(Side side, Op op, Matrix<T>& c) const;
  void apply_p(Side side, Op op, Matrix<T>& c) const;

  /// The first min(m, n) columns, which give A = Q B Pᴴ with a square B.
  [[nodiscard]] Matrix<T> thin_q() const;
  [[nodiscard]] Matrix<T> thin_p() const;

  [[nodiscard]] Matrix<T> full_q() const;
  [[nodiscard]] Matrix<T> full_p() const;

 private:
  class Unitary;

  // Throws if it has been moved from.
  [[nodiscard]] const Bidiagonal& checked() const;

  Index rows_;
  Index cols_;
  std::vector<Real<T>> diagonal_;
  std::vector<Real<T>> off_diagonal_;
  std::shared_ptr<const Unitary> q_;
  std::shared_ptr<const Unitary> p_;
};

template <Scalar T>
[[nodiscard]] Bidiagonal<T> bidiagonal(Matrix<T> a) {
  return Bidiagonal<T>(std::move(a));
}

}  // namespace tessera

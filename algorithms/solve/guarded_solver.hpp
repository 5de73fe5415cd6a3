// Solves with factors whose matrix is gone. There is no residual to go by, so the factors themselves tell
// whether a solution has correct digits.
#pragma once

#include <functional>
#include <optional>

#include "algorithms/solve/factors.hpp"

namespace tessera::detail {

// Throws `singular` if there is one.
void require_no_zero_pivot(std::optional<Index> zero_pivot);

// Throws `singular` if factors of this order are spoiled by it.
template <Scalar T>
void require_little_growth(double growth, Index order);

// For factors of a matrix with this reciprocal condition number.
Error singular_to_working_precision(double rcond, std::optional<Index> index = std::nullopt);

template <Scalar T>
class GuardedSolver {
 public:
  // The factors are those of A under the scaling. `norm` gives their matrix's 1-norm, and is called once.
  GuardedSolver(Factors<T> factors, DiagonalScaling scaling, std::function<double()> norm);

  [[nodiscard]] const Factors<T>& factors() const { return factors_; }
  [[nodiscard]] const DiagonalScaling& scaling() const { return scaling_; }
  [[nodiscard]] LogDet<T> log_det() const;

  // These three describe the scaled matrix.
  [[nodiscard]] double norm();
  [[nodiscard]] double rcond();
  [[nodiscard]] double growth();

  // Of A, which has this 1-norm.
  [[nodiscard]] double unscaled_rcond(double norm) const;

  // B = op(A)⁻¹ B, for a B in the tiles of the factors. A refusal leaves it as it was.
  void solve(Op op, const TileView<T>& b, Safeguards safeguards);
  void invert(const TileView<T>& inverse, Safeguards safeguards);

 private:
  void apply_inverse(Op op, const TileView<T>& b) const;
  void require_digits(Op op, const TileView<T>& x, ColumnStats& columns);

  Factors<T> factors_;
  DiagonalScaling scaling_;
  std::function<double()> find_norm_;
  std::optional<double> norm_;
  std::optional<double> growth_;
  std::optional<double> rcond_;
  bool is_well_conditioned_ = false;  // as far as is known
};

}  // namespace tessera::detail

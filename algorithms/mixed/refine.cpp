// Generalized conjugate residuals, for each column on its own. It finds the iterates of GMRES, and
// has the solution and its residual at every step.
#include "algorithms/mixed/refine.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "algorithms/mixed/columns.hpp"
#include "codelets/mixed/precisions.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// So many before a restart. With many right-hand sides they would otherwise take more memory than the
// factors.
Index most_directions(const Region& b) {
  constexpr Index order_that_always_fits = 2048;
  return std::clamp<Index>(std::max(b.rows, order_that_always_fits) / (4 * b.cols), 2, 32);
}

template <Scalar T>
class ConjugateResiduals {
 public:
  ConjugateResiduals(const PreconditionedMatrix<T>& a, const TileView<T>& b, const TileView<T>& x)
      : a_(a), b_(b), x_(x), residual_(blank_like<T>(b)), errors_(static_cast<std::size_t>(b.cols), 1) {
    convert(b, residual_);
  }

  Refinement run() {
    if (b_.graph().assumes_typical_values()) return simulate();
    while (true) {
      step();
      if (is_hopeless()) return {iterations(), false};
      const bool seems_done = worst_error() <= goal_ || is_level_at_rounding();
      if (!seems_done && std::ssize(directions_) < most_directions(b_)) continue;
      restart();
      if (worst_error() <= (seems_done ? bound_ : goal_)) return {iterations(), true};
    }
  }

 private:
  static constexpr double epsilon = std::numeric_limits<double>::epsilon();

  struct Direction {
    TileView<T> change;  // of X
    TileView<T> image;   // under A, orthogonal to those before
    std::vector<T> squares;
  };

  Refinement simulate() {
    constexpr int typical_iterations = 5;
    while (iterations() < typical_iterations) step();
    restart();
    return {iterations(), true};
  }

  void step() {
    Direction next{blank_like<T>(b_), blank_like<T>(b_), {}};
    a_.solve_roughly(residual_, next.change);
    a_.multiply(next.change, next.image);
    orthogonalize(next);

    ColumnDots<T> squares(next.image, next.image);
    ColumnDots<T> overlaps(next.image, residual_);
    next.squares = squares.values();
    const std::vector<T> overlap = overlaps.values();
    add_multiples(coefficients(1, overlap, next), next.change, x_);
    add_multiples(coefficients(-1, overlap, next), next.image, residual_);
    directions_.push_back(std::move(next));
    measure_errors();
    history_.push_back(worst_error());
  }

  void orthogonalize(const Direction& next) const {
    std::vector<ColumnDots<T>> overlaps;
    overlaps.reserve(directions_.size());
    for (const Direction& earlier : directions_) overlaps.emplace_back(earlier.image, next.image);
    for (std::size_t d = 0; d < directions_.size(); ++d) {
      const std::vector<T> factors = coefficients(-1, overlaps[d].values(), directions_[d]);
      add_multiples(factors, directions_[d].image, next.image);
      add_multiples(factors, directions_[d].change, next.change);
    }
  }

  // Of a projection on a direction's image. Columns that have reached the goal stay as they are.
  [[nodiscard]] std::vector<T> coefficients(double sign, std::vector<T> overlaps, const Direction& on) const {
    for (std::size_t j = 0; j < overlaps.size(); ++j) {
      const double square = std::real(on.squares[j]);
      overlaps[j] = errors_[j] <= goal_ || square == 0 ? T{0} : sign * overlaps[j] / square;
    }
    return overlaps;
  }

  // The residual that the steps update drifts from the true one.
  void restart() {
    directions_.clear();
    const TileView<T> product = blank_like<T>(b_);
    a_.multiply(x_, product);
    convert(b_, residual_);
    add_multiples(std::vector<T>(errors_.size(), -1), product, residual_);
    measure_errors();
  }

  // ‖r‖ / (‖A‖ ‖x‖), or infinity for a solution that cannot be trusted.
  void measure_errors() {
    // An x so large has a small backward error even if A is singular.
    constexpr double largest_product = 1e-5 / epsilon;
    ColumnDots<T> of_residual(residual_, residual_);
    const std::vector<T> x_squares = ColumnDots<T>(x_, x_).values();
    for (std::size_t j = 0; const T square : of_residual.values()) {
      const double misfit = std::sqrt(std::real(square));
      const double product = a_.frobenius_norm * std::sqrt(std::real(x_squares[j]));
      const bool is_sound = std::isfinite(misfit) && product <= largest_product;
      errors_[j++] = is_sound ? misfit / std::max(product, 1.0) : std::numeric_limits<double>::infinity();
    }
  }

  // What rounding leaves along the first images, no later direction can remove. Only a restart can.
  [[nodiscard]] bool is_level_at_rounding() const {
    return iterations() > 1 && worst_error() <= 100 * bound_ && worst_error() > 0.9 * history_.rbegin()[1];
  }

  // The error may stay level for a step for each singular value that the preconditioner has missed.
  [[nodiscard]] bool is_hopeless() const {
    constexpr int most_iterations = 50;
    constexpr int steps_for_a_digit = 8;
    if (worst_error() <= goal_ && iterations() <= most_iterations) return false;
    if (std::isinf(worst_error()) || iterations() >= most_iterations) return true;
    return iterations() > steps_for_a_digit && worst_error() > history_.rbegin()[steps_for_a_digit] / 10;
  }

  [[nodiscard]] int iterations() const { return static_cast<int>(history_.size()); }
  [[nodiscard]] double worst_error() const { return std::ranges::max(errors_); }

  const PreconditionedMatrix<T>& a_;
  TileView<T> b_;
  TileView<T> x_;
  TileView<T> residual_;
  // The goal is below what an LU in double precision typically leaves. The bound allows for the rounding of
  // the true residual itself.
  double goal_ = epsilon * std::max(1.0, std::sqrt(static_cast<double>(b_.rows)) / 32);
  double bound_ = epsilon * std::max(4.0, std::sqrt(static_cast<double>(b_.rows)) / 2);
  std::vector<Direction> directions_;
  std::vector<double> errors_;   // of each column
  std::vector<double> history_;  // of the worst
};

}  // namespace

Index arrays_for_refinement(const Region& b) { return 2 * most_directions(b) + 1; }

template <Scalar T>
Refinement refine(const PreconditionedMatrix<T>& a, const TileView<T>& b, const TileView<T>& x) {
  return ConjugateResiduals<T>(a, b, x).run();
}
TESSERA_INSTANTIATE_DOUBLE(refine);

}  // namespace tessera::detail

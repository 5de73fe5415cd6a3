#include "algorithms/solve/guarded_solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/eigen/perturb.hpp"
#include "algorithms/norms/norms.hpp"
#include "algorithms/solve/range.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Random columns, solved beside the caller's at almost no cost, show how much A⁻¹ can magnify. Each falls
// short by more than the margin about once in a thousand.
constexpr Index probes = 2;
constexpr double probe_margin = 1000;

// Finite entries may have a sum that is not.
constexpr double largest_double = std::numeric_limits<double>::max();

}  // namespace

void require_no_zero_pivot(std::optional<Index> zero_pivot) {
  if (zero_pivot)
    throw Error(ErrorKind::singular, fmt::format("the matrix is singular: pivot {} is zero", *zero_pivot),
                zero_pivot);
}

// Growth of about n is common, and more is borne until it costs a third of the digits.
template <Scalar T>
void require_little_growth(double growth, Index order) {
  if (growth <= std::max(4 * static_cast<double>(order), 1 / std::cbrt(machine_epsilon<T>))) return;
  throw Error(ErrorKind::singular, fmt::format("the factors are spoiled by a pivot growth of {:.2g}; given "
                                               "the matrix itself, solve and log_det turn to QR",
                                               growth));
}
TESSERA_INSTANTIATE(require_little_growth);

Error singular_to_working_precision(double rcond, std::optional<Index> index) {
  return {
      ErrorKind::singular,
      fmt::format("the matrix is singular to working precision: its reciprocal condition number is {:.2g}",
                  rcond),
      index};
}

template <Scalar T>
GuardedSolver<T>::GuardedSolver(Factors<T> factors, DiagonalScaling scaling, std::function<double()> norm)
    : factors_(std::move(factors)), scaling_(std::move(scaling)), find_norm_(std::move(norm)) {}

template <Scalar T>
LogDet<T> GuardedSolver<T>::log_det() const {
  return in_units(inverse_of(scaling_), factors_).determinant.template as_log_det<T>();
}

template <Scalar T>
double GuardedSolver<T>::norm() {
  if (!norm_) norm_ = std::min(find_norm_(), largest_double);
  return *norm_;
}

template <Scalar T>
double GuardedSolver<T>::rcond() {
  if (!rcond_) rcond_ = factors_.zero_pivot ? 0 : estimate_rcond(factors_.packed, norm(), factors_.solve);
  return *rcond_;
}

template <Scalar T>
double GuardedSolver<T>::unscaled_rcond(double norm) const {
  if (factors_.zero_pivot) return 0;
  return estimate_rcond<T>(factors_.packed, norm,
                           [this](Op op, const TileView<T>& x) { apply_inverse(op, x); });
}

template <Scalar T>
double GuardedSolver<T>::growth() {
  if (!growth_) growth_ = norm() > 0 ? std::min(factors_.size(), largest_double) / norm() : 0;
  return *growth_;
}

template <Scalar T>
void GuardedSolver<T>::apply_inverse(Op op, const TileView<T>& b) const {
  scale_by_powers(scaling_.of(op).rows, b, {});
  factors_.solve(op, b);
  scale_by_powers(scaling_.of(op).cols, b, {});
}

template <Scalar T>
void GuardedSolver<T>::solve(Op op, const TileView<T>& b, Safeguards safeguards) {
  if (safeguards == Safeguards::off || factors_.zero_pivot || b.rows == 0) {
    require_finite(b, "the right-hand side");
    require_no_zero_pivot(factors_.zero_pivot);
    apply_inverse(op, b);
    return require_in_range(b, "the solution");
  }
  const DiagonalScaling scaling = scaling_.of(op);
  const Exponents shifts = right_side_shifts(scaling.rows, b, norm());

  // A copy of many columns would take too much room, and beside them the probes cost nothing on their own.
  const bool is_wide = b.cols > b.tile();
  if (is_wide && !is_well_conditioned_) solve(op, part(b, 0, 0, b.rows, 0), safeguards);
  if (is_wide && is_well_conditioned_ && scaling.is_identity() && shifts.empty())
    return solve(op, b, Safeguards::off);

  const TileView<T> x = blank_matrix<T>(b.graph(), b.rows, b.cols + probes, b.tile());
  const TileView<T> own = part(x, 0, 0, b.rows, b.cols);
  copy(b, own);
  scale_by_powers(scaling.rows, own, shifts);
  perturb({.amplitude = std::sqrt(norm()), .seed = 1}, part(x, 0, b.cols, b.rows, probes));
  factors_.solve(op, x);
  ColumnStats columns = measure_magnitudes(x, Band::all());
  if (!is_well_conditioned_) {
    require_little_growth<T>(growth(), b.rows);  // its pass runs beside the solve
    require_digits(op, x, columns);
  }
  if (!scaling.is_identity() || !shifts.empty() || columns.first_non_finite())
    unscale_solution(scaling.cols, own, shifts);
  copy(own, b);
}

template <Scalar T>
void GuardedSolver<T>::invert(const TileView<T>& inverse, Safeguards safeguards) {
  solve(Op::none, part(inverse, 0, 0, inverse.rows, 0), safeguards);
  factors_.invert(inverse);
  scale_by_powers(scaling_.cols, inverse, scaling_.rows);
  require_in_range(inverse, "the inverse");
}

// Three tests, of which each costs more than the one before and lets more pass. X ends with the probes.
template <Scalar T>
void GuardedSolver<T>::require_digits(Op op, const TileView<T>& x, ColumnStats& columns) {
  const double unit = std::sqrt(norm());
  const std::vector<double> sums = columns.sums();
  const std::vector<double> largest = columns.largest();
  // A column's squares add up to no more than its sum times its largest entry.
  const double condition =
      unit * std::sqrt(std::inner_product(sums.end() - probes, sums.end(), largest.end() - probes, 0.0));
  is_well_conditioned_ = condition * probe_margin * machine_epsilon<T> < 1 || rcond() >= machine_epsilon<T>;
  if (is_well_conditioned_) return;

  // Units alone can inflate a condition number, but not the bound ε ‖ |F⁻¹| |L| |U| |x| ‖ / ‖x‖.
  if (!columns.first_non_finite()) {
    const LogWeights pattern = logarithms_of(relative_row_sizes(x, largest));
    std::vector<double> errors = factors_.times_magnitudes(op, pattern);
    for (double& error : errors) error = machine_epsilon<T> * std::exp2(error);
    if (estimate_norm(x, errors, op == Op::none ? adjoint_of(factors_.solve) : factors_.solve, {}, unit) < 1)
      return;
  }
  throw singular_to_working_precision(rcond());
}

TESSERA_INSTANTIATE_CLASS(GuardedSolver);

}  // namespace tessera::detail

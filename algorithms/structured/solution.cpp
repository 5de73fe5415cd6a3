#include "algorithms/structured/solution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "algorithms/structured/methods.hpp"
#include "algorithms/structured/product.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The part of a diagonal that its exponents leave out.
template <Scalar T>
void scale_by_fractions(const Powers& rows, const TileView<T>& x) {
  if (rows.are_whole()) return;
  std::vector<T> column(static_cast<std::size_t>(x.rows));
  for (Index j = 0; j < x.cols; ++j) {
    load(columns_in(x, j, 1), column_major(column.data(), x.rows, 1));
    for (Index i = 0; T & value : column) {
      const long double power = rows(i++);
      value = times_real_power(value, power - std::floor(power));
    }
    store<T>(column_major(column.data(), x.rows, 1), columns_in(x, j, 1));
  }
}

// Groups of channels are separate systems, but share their transforms. So their right-hand sides are made
// alike.
template <Scalar T>
BalancedDisplacement<T> with_groups_alike(BalancedDisplacement<T> a, const TileView<T>& b) {
  if (a.groups.empty()) return a;
  const std::size_t m = a.rows.channels.size();
  std::map<Index, double> largest;
  for (Index i = 0; const double size : measure_magnitudes(transpose(b), Band::all()).largest()) {
    if (std::isfinite(std::logb(size))) {
      const double power = std::logb(size) + static_cast<double>(std::floor(a.rows(i)));
      double& of_group = largest.try_emplace(a.groups[static_cast<std::size_t>(i) % m], power).first->second;
      of_group = std::max(of_group, power);
    }
    ++i;
  }
  for (std::size_t k = 0; k < m; ++k) {
    // A group whose right-hand side is 0 has the solution 0, and its noise must vanish.
    const auto power_of = [&](Index group) { return largest.contains(group) ? largest[group] : -4096; };
    a.rows.channels[k] -= power_of(a.groups[k]);
    a.cols.channels[k] += power_of(a.groups[m + k]);
  }
  return a;
}

// How much scaling the rows of X magnifies the relative error of a column, if that is spread evenly.
template <Scalar T>
double magnification(const Exponents& rows, const TileView<T>& x) {
  if (rows.empty() || x.graph().assumes_typical_values()) return 1;
  const std::vector<double> norms = column_norms(x);
  const Exponents before = column_exponents(x, {});
  const Exponents after = column_exponents(x, rows);
  const int largest = std::ranges::max(rows);
  int lost = 0;
  for (std::size_t j = 0; j < norms.size(); ++j) {
    if (norms[j] > 0) lost = std::max(lost, largest + after[j] - before[j]);
  }
  return std::ldexp(1.0, lost);
}

template <Scalar T>
struct SolveAttempt : Verdict {
  ScaledSolution<T> x;
  double residual = no_bound;
};

// The right-hand sides in the balanced rows, with columns near 1. Y holds them until it gets the solution.
template <Scalar T>
ScaledSolution<T> balanced_sides(const BalancedDisplacement<T>& a, const TileView<T>& given) {
  const Exponents rows = a.rows.exponents(given.rows);
  Exponents shifts = column_exponents(given, rows);
  // Ordinary columns stay as they are, which saves the passes that would undo it.
  if (std::ranges::all_of(shifts, [](int shift) { return std::abs(shift) <= 8; })) shifts.clear();
  const TileView<T> b = copy_of(given);
  scale_by_powers(rows, b, shifts);
  scale_by_fractions(a.rows, b);
  return {a.cols.exponents(given.rows), b, shifts};
}

// Refines a first solution, which has ridden along the elimination if there is one, and estimates its error.
template <Scalar T>
void finish_solve(const StructuredSolver<T>& solver, const std::optional<TileView<T>>& ridden,
                  double tolerance, SolveAttempt<T>& result) {
  const Refiner<T>& refine = solver.refine;
  const Sensitivity& check = solver.check;
  const TileView<T> b = result.x.y;
  Iterate<T> x = refine(b, ridden ? *ridden : mapped(refine.inverse, b));
  const auto estimate = [&] {
    const double lag = check.error > 0 && check.misfit > 0 ? std::max(x.misfit() / check.misfit, 1.0) : 1;
    return std::max(check.error * lag, x.residual.relative) + 4 * machine_epsilon<T>;
  };
  // The inverse's generators can lose the square of the condition number, and then refinement fails too.
  if (!ridden && solver.method == Method::pivoted && estimate() > std::max(tolerance, 10 * check.error))
    x = refine(b, solver.unrefined(b));
  result.estimate = estimate() * magnification(result.x.rows, x.x);
  scale_by_fractions(solver.a.cols, x.x);
  result.x.y = x.x;
  result.residual = x.residual.relative;
}

template <Scalar T>
SolveAttempt<T> attempt_solve(Method method, const BalancedDisplacement<T>& a, const TileView<T>& given,
                              const StructuredOptions& options) {
  const Displacement<T>& t = a.matrix;
  const double tolerance = tolerance_for<T>(options, t.n);
  SolveAttempt<T> result{{method}, balanced_sides(a, given)};
  const TileView<T> b = result.x.y;

  const Index riding = b.cols <= most_riding ? b.cols : 0;
  const TileView<T> probes =
      blank_vectors<T>(t.graph(), t.n, is_checked(options) ? probes_of_a_solve(t.n) : 0);
  const TileView<T> appended = blank_vectors<T>(t.graph(), t.n, probes.cols + std::max<Index>(riding, 1));
  fill_probes(probes);
  copy(probes, columns_in(appended, 0, probes.cols));
  copy(columns_in(b, 0, riding), columns_in(appended, probes.cols, riding));

  const auto [elimination, solved] = eliminate_and_solve(method, t, Wanted::inverse_too, appended);
  if (elimination.determinant.sign == T{0}) return result;
  StructuredSolver<T> solver{method, a, {fast_product(a.matrix), elimination.inverse}};
  if (is_checked(options)) solver.judge(probes, columns_in(solved, 0, probes.cols), tolerance);
  result.singular = solver.check.error == no_bound;
  result.rules_out_pivoting = result.singular && is_definite(t, elimination);
  if (result.accuracy(options, tolerance).singular) return result;

  finish_solve(solver, riding > 0 ? std::optional(columns_in(solved, probes.cols, riding)) : std::nullopt,
               tolerance, result);
  // Refinement has converged, so only the condition number is left, and that is every method's.
  result.settles_balancing = !result.singular;
  return result;
}

template <Scalar T>
StructuredSolution<T> solution_of(const SolveAttempt<T>& attempt, const StructuredOptions& options, Index n) {
  Accuracy accuracy = attempt.accuracy(options, tolerance_for<T>(options, n));
  if (!is_checked(options)) accuracy.error_estimate = no_estimate;
  return {{accuracy, attempt.residual}, attempt.x};
}

}  // namespace

template <Scalar T>
TileView<T> StructuredSolver<T>::unrefined(const TileView<T>& b) const {
  return method == Method::pivoted ? solved_by_riding(a.matrix, b) : mapped(refine.inverse, b);
}

template <Scalar T>
void StructuredSolver<T>::judge(const TileView<T>& probes, const TileView<T>& solutions, double tolerance) {
  check = sensitivity_of(refine, probes, solutions, tolerance,
                         [&](const TileView<T>& b) { return unrefined(b); });
}

TESSERA_INSTANTIATE_CLASS(StructuredSolver);

// A geometric diagonal scales the solution's errors too, so it comes last, and only if it spans no more
// than the data can.
template <Scalar T>
std::vector<double> rates_for_a_solve(const Balancings<T>& a) {
  std::vector<double> rates{0, a.grading.gentle, a.grading.full};
  const Index shifts = a.given.n / a.given.stride;
  std::erase_if(rates, [&](double rate) {
    return std::abs(rate) * static_cast<double>(shifts) > 4 * std::numeric_limits<Real<T>>::max_exponent;
  });
  return rates;
}
TESSERA_INSTANTIATE(rates_for_a_solve);

template <Scalar T>
StructuredSolution<T> structured_solve(const Balancings<T>& a, const TileView<T>& b,
                                       const StructuredOptions& options) {
  require_workspace(a.given, true);
  const SolveAttempt<T> best =
      best_attempt(a, rates_for_a_solve(a), options, [&](Method method, const BalancedDisplacement<T>& t) {
        return attempt_solve(method, with_groups_alike(t, b), b, options);
      });
  return solution_of(best, options, b.rows);
}
TESSERA_INSTANTIATE(structured_solve);

template <Scalar T>
StructuredSolution<T> solve_again(StructuredSolver<T> solver, const TileView<T>& b,
                                  const StructuredOptions& options) {
  solver.a = with_groups_alike(solver.a, b);
  SolveAttempt<T> result{{.method = solver.method, .singular = false}, balanced_sides(solver.a, b)};
  finish_solve<T>(solver, std::nullopt, tolerance_for<T>(options, b.rows), result);
  return solution_of(result, options, b.rows);
}
TESSERA_INSTANTIATE(solve_again);

}  // namespace tessera::detail

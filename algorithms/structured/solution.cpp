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
#include "algorithms/structured/whole_columns.hpp"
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
struct Iterate {
  TileView<T> x;
  Residual<T> residual;

  // The backward error, times ‖T‖.
  [[nodiscard]] double misfit() const { return largest_ratio(residual.norms, column_norms(x)); }
};

template <Scalar T>
struct Refiner {
  LinearMap<T> product;
  LinearMap<T> inverse;

  // Corrects X for as long as that halves its residual, and leaves it above the goal.
  [[nodiscard]] Iterate<T> operator()(const TileView<T>& b, const TileView<T>& x, double goal = 0) const {
    Iterate<T> best{x, residual_of(product, x, b)};
    for (bool improving = true;
         improving && best.residual.relative > std::max(goal, 8 * machine_epsilon<T>);) {
      const TileView<T> corrected = mapped(inverse, best.residual.columns);
      add(1, best.x, 1, corrected);
      const Residual<T> next = residual_of(product, corrected, b);
      improving = next.relative < best.residual.relative / 2;
      if (next.relative < best.residual.relative) best = {corrected, next};
    }
    return best;
  }
};

template <Scalar T>
struct SolveAttempt : Verdict {
  ScaledSolution<T> x;
  double residual = no_bound;
};

// The relative error of a solution is at most ‖T⁻¹‖₂ times its misfit. The probes' relative residual is about
// ‖T⁻¹‖_F / √n times theirs.
struct Sensitivity {
  double error = 0;  // of a solution with the probes' misfit
  double misfit = no_bound;
};

// `solve` gives solutions that are not refined yet.
template <Scalar T, class Solve>
Sensitivity sensitivity_of(const Refiner<T>& refine, const TileView<T>& probes, const TileView<T>& solutions,
                           double tolerance, const Solve& solve) {
  constexpr Index further = 4;
  const Index n = probes.rows;
  const Iterate<T> first = refine(probes, solutions, tolerance / norm_bound(1, n, probes.cols));
  const double bound = norm_bound(first.residual.overall, n, probes.cols);
  if (bound <= tolerance && !has_no_digits(bound)) return {bound, first.misfit()};
  if (has_no_digits(first.residual.overall)) return {no_bound};

  const TileView<T> f = further_probes(first.residual, further);
  const TileView<T> x = solve(f);
  if (has_no_digits(refine(columns_in(f, further, 1), columns_in(x, further, 1), 0.01).residual.relative))
    return {no_bound};
  const Iterate<T> second =
      refine(columns_in(f, 0, further), columns_in(x, 0, further), 2 * first.residual.relative);
  // The more directions share in the norm, the less of a margin it needs.
  const double share = concentration(second.x);
  return {norm_bound(second.residual.overall, n, further) * share * std::max(share, 0.3), second.misfit()};
}

template <Scalar T>
SolveAttempt<T> attempt_solve(Method method, const BalancedDisplacement<T>& a, const TileView<T>& given,
                              const StructuredOptions& options) {
  const Displacement<T>& t = *a.matrix;
  Graph& graph = given.graph();
  const double tolerance = tolerance_for<T>(options, t.n);
  const Exponents rows = a.rows.exponents(t.n);
  const Exponents shifts = column_exponents(given, rows);
  const TileView<T> b = copy_of(given);
  scale_by_powers(rows, b, shifts);
  scale_by_fractions(a.rows, b);

  const Index probing = t.n <= 2048 ? 4 : 2;
  const Index riding = b.cols <= most_riding ? b.cols : 0;
  const TileView<T> probes = blank_matrix<T>(graph, t.n, is_checked(options) ? probing : 0, largest_tile);
  const TileView<T> appended =
      blank_matrix<T>(graph, t.n, probes.cols + std::max<Index>(riding, 1), largest_tile);
  fill_probes(probes);
  copy(probes, columns_in(appended, 0, probes.cols));
  copy(columns_in(b, 0, riding), columns_in(appended, probes.cols, riding));

  const auto [elimination, solved] = eliminate_and_solve(method, t, Wanted::inverse_too, appended);
  SolveAttempt<T> result{{method}, {a.cols.exponents(t.n), b, shifts}};
  if (elimination.determinant.sign == T{0}) return result;
  const Refiner<T> refine{fast_product(graph, t), elimination.inverse};
  const auto solve = [&](const TileView<T>& f) {
    return method == Method::pivoted ? solved_by_riding(t, f) : mapped(refine.inverse, f);
  };
  const Sensitivity check =
      is_checked(options) ? sensitivity_of(refine, probes, columns_in(solved, 0, probing), tolerance, solve)
                          : Sensitivity{};
  result.singular = check.error == no_bound;
  result.rules_out_pivoting = result.singular && is_definite(t, elimination);
  if (result.accuracy(options, tolerance).singular) return result;

  Iterate<T> x = refine(b, riding > 0 ? columns_in(solved, probes.cols, riding) : mapped(refine.inverse, b));
  const auto estimate = [&] {
    const double lag = check.error > 0 && check.misfit > 0 ? std::max(x.misfit() / check.misfit, 1.0) : 1;
    return std::max(check.error * lag, x.residual.relative) + 4 * machine_epsilon<T>;
  };
  // The inverse's generators can lose the square of the condition number, and then refinement fails too.
  if (riding == 0 && method == Method::pivoted && estimate() > std::max(tolerance, 10 * check.error))
    x = refine(b, solve(b));
  result.estimate = estimate() * magnification(result.x.rows, x.x);
  scale_by_fractions(a.cols, x.x);
  result.x.y = x.x;
  result.residual = x.residual.relative;
  // Refinement has converged, so only the condition number is left, and that is every method's.
  result.settles_balancing = !result.singular;
  return result;
}

}  // namespace

template <Scalar T>
StructuredSolution<T> structured_solve(const Balancings<T>& a, const TileView<T>& b,
                                       const StructuredOptions& options) {
  require_workspace(b.graph(), *a.given, true);
  // A geometric diagonal scales the solution's errors too, so it comes last, and only if it spans no more
  // than the data can.
  std::vector<double> rates{0, a.grading.gentle, a.grading.full};
  const Index shifts = b.rows / a.given->stride;
  std::erase_if(rates, [&](double rate) {
    return std::abs(rate) * static_cast<double>(shifts) > 4 * std::numeric_limits<Real<T>>::max_exponent;
  });
  const SolveAttempt<T> best =
      best_attempt(b.graph(), a, rates, options, [&](Method method, const BalancedDisplacement<T>& t) {
        return attempt_solve(method, with_groups_alike(t, b), b, options);
      });
  Accuracy accuracy = best.accuracy(options, tolerance_for<T>(options, b.rows));
  if (!is_checked(options)) accuracy.error_estimate = no_estimate;
  return {{accuracy, best.residual}, best.x};
}
TESSERA_INSTANTIATE(structured_solve);

}  // namespace tessera::detail

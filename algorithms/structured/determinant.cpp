#include "algorithms/structured/determinant.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/structured/block_product.hpp"
#include "algorithms/structured/methods.hpp"
#include "algorithms/structured/product.hpp"
#include "algorithms/structured/refinement.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// No method's estimate is below this.
template <Scalar T>
double least_error(Index n) {
  return 4 * static_cast<double>(n) * machine_epsilon<T>;
}

// That of the matrix as it was given, and the error that no probe shows.
template <Scalar T>
std::pair<LogDet<T>, double> unbalanced(const Elimination<T>& elimination, const BalancedDisplacement<T>& a) {
  const Index n = a.matrix.n;
  const auto [sign, log_abs] = elimination.determinant;
  const long double of_scaling = (a.rows.sum(n) + a.cols.sum(n)) * std::numbers::ln2_v<long double>;
  const auto result = static_cast<double>(log_abs - of_scaling);
  return {{sign, result},
          elimination.error + least_error<T>(n) +
              machine_epsilon<double> * (2 * std::abs(log_abs) + std::abs(result))};
}

// R's mean eigenvalue adds n times to the trace. The pivots' drift does not, since only the inverse has it;
// it makes R a multiple of the identity. The roundings of a balancing repeat along the diagonals, and R does
// not have them.
template <Scalar T>
double visible_error(const Residual<T>& residual, const TileView<T>& probes,
                     const Elimination<T>& elimination, bool is_exact, double most_of_a_pivot) {
  if (!std::isfinite(residual.overall)) return no_bound;
  const double mean = mean_eigenvalue(residual, probes);
  const auto without = [&](double part) {
    return std::sqrt((residual.overall - part) * (residual.overall + part));
  };
  const double drift =
      mean > 0 ? std::clamp(mean - std::pow(4 * without(mean), 2) / mean, 0.0, 2 * elimination.drift) : 0;
  const double rest = without(drift);
  const double uniform = std::min(3 * (mean - drift), most_of_a_pivot) + (is_exact ? 0 : rest);
  return norm_bound(rest, probes.rows, probes.cols) + static_cast<double>(probes.rows) * uniform;
}

// The inverse has errors of its own, which at a large order make most of R's trace. An error that does add up
// along the diagonal is in all later pivots. The last is 1 / (T⁻¹)ₙₙ, which a refined solve finds to
// rounding, so its error, with a single probe's margin, bounds theirs.
template <Scalar T>
double bound_by_last_pivot(const Displacement<T>& t, const Elimination<T>& elimination,
                           const LinearMap<T>& product) {
  if (!elimination.log_of_last_pivot || t.structure != Structure::block_toeplitz || t.stride > 1)
    return no_bound;
  const auto last_of = [&](const TileView<T>& column) { return part(column, t.n - 1, 0, 1, 1); };
  const TileView<T> unit = blank_vectors<T>(t.graph(), t.n, 1);
  assign(1, last_of(unit));
  const Iterate<T> x = Refiner<T>{product, elimination.inverse}(unit, mapped(elimination.inverse, unit));
  T entry = 0;
  load(last_of(x.x), column_major(&entry, 1, 1));
  const std::complex<double> inverse = is_complex<T> ? entry : std::abs(entry);
  const double of_solve = (x.residual.norms[0] + machine_epsilon<T>)*column_norms(x.x)[0] / std::abs(entry);
  const double error = std::abs(inverse * std::exp(*elimination.log_of_last_pivot) - 1.0) + of_solve;
  return std::isfinite(error) ? norm_bound(error, 1, 1) : no_bound;
}

// More probes need less of a margin. At first a large matrix gets few, since their transforms take time. It
// gets two with pivoting, where any further ones take a second elimination, and where the margin of one would
// use up the tolerance.
template <Scalar T>
Index first_probes(Method method, const Displacement<T>& t) {
  if (t.n <= 2048 || (method == Method::schur && multiplies_by_blocks(t))) return 4;
  return method == Method::pivoted || t.n > (Index{1} << 22) ? 2 : 1;
}

template <Scalar T>
DeterminantAttempt<T> attempt_determinant(Method method, const BalancedDisplacement<T>& a, double tolerance) {
  const Displacement<T>& t = a.matrix;
  const TileView<T> probes = blank_vectors<T>(t.graph(), t.n, first_probes(method, t));
  fill_probes(probes);
  const auto [elimination, solutions] = eliminate_and_solve(method, t, Wanted::determinant, probes);
  if (elimination.determinant.sign == T{0}) return {{method}, unbalanced(elimination, a).first};
  return judge_determinant<T>(method, a, elimination, fast_product(a.matrix), {probes, solutions}, tolerance);
}

template <Scalar T>
double distance(LogDet<T> a, LogDet<T> b) {
  using Value = std::complex<double>;
  return std::hypot(a.log_abs - b.log_abs, std::arg(Value(a.sign) * std::conj(Value(b.sign))));
}

// The probes judge by norms, so they doubt a matrix that no balancing makes well conditioned. But the Schur
// algorithm does not depend on the scaling. If runs that round differently agree, their result is right.
template <Scalar T>
DeterminantAttempt<T> attempt_by_repeating(const Balancings<T>& a) {
  constexpr double margin = 100;
  const double slight_rate = static_cast<double>(a.given.stride) / static_cast<double>(a.given.n);
  DeterminantAttempt<T> result{{Method::schur, 0, false}, {}};
  for (const int run : {0, 1, 2}) {
    const BalancedDisplacement<T> rounded =
        balance_at(a.given, a.grading.full + 0.37 * run * slight_rate, 0.29 * run);
    try {
      const auto [determinant, hidden] = unbalanced(eliminate_by(Method::schur, rounded.matrix), rounded);
      if (run == 0) result.determinant = determinant;
      result.estimate =
          std::max(result.estimate, hidden + margin * distance(determinant, result.determinant));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::zero_pivot) throw;
      return {};
    }
    if (has_no_digits(result.estimate)) return {};
  }
  return result;
}

}  // namespace

template <Scalar T>
DeterminantAttempt<T> judge_determinant(Method method, const BalancedDisplacement<T>& a,
                                        const Elimination<T>& elimination, const LinearMap<T>& product,
                                        const SolvedProbes<T>& solved, double tolerance) {
  const Displacement<T>& t = a.matrix;
  const auto& [probes, solutions] = solved;
  const auto [determinant, hidden] = unbalanced(elimination, a);
  DeterminantAttempt<T> result{{method}, determinant};
  const Residual<T> first = residual_of(product, solutions, probes);
  double most_of_a_pivot = no_bound;
  double visible = visible_error(first, probes, elimination, a.is_exact(), most_of_a_pivot);
  result.singular = has_no_digits(first.overall);
  if (!result.singular && visible + hidden > tolerance) {
    most_of_a_pivot = bound_by_last_pivot(t, elimination, product);
    visible = visible_error(first, probes, elimination, a.is_exact(), most_of_a_pivot);
  }
  if (!result.singular && (visible + hidden > tolerance || has_no_digits(visible))) {
    const TileView<T> second = further_probes(first, most_riding);
    const TileView<T> x =
        method == Method::pivoted ? solved_by_riding(t, second) : mapped(elimination.inverse, second);
    const auto residual_in = [&](Index start, Index count) {
      return residual_of(product, columns_in(x, start, count), columns_in(second, start, count));
    };
    result.singular = has_no_digits(residual_in(most_riding, 1).relative);
    visible = visible_error(residual_in(0, most_riding), columns_in(second, 0, most_riding), elimination,
                            a.is_exact(), most_of_a_pivot);
    // Where refinement gains little, the residual is that of rounding the solution, and no method leaves
    // less.
    add(1, columns_in(solutions, 0, 1), 1, columns_in(x, most_riding, 1));
    const Residual<T> refined = residual_of(product, columns_in(x, most_riding, 1), columns_in(probes, 0, 1));
    result.settles_balancing = !result.singular && hidden < visible && 4 * refined.norms[0] > first.norms[0];
  }
  if (!result.singular) result.estimate = visible + hidden;
  if (probes.graph().assumes_typical_values()) result.estimate = 0;
  if (result.estimate <= 2 * least_error<T>(t.n)) result.settles_balancing = true;
  result.rules_out_pivoting = !result.passes(tolerance) && is_definite(t, elimination);
  return result;
}
TESSERA_INSTANTIATE(judge_determinant);

template <Scalar T>
FoundDeterminant<T> structured_log_det(const Balancings<T>& a, const StructuredOptions& options) {
  require_workspace(a.given, is_checked(options) || options.method == Method::fft);
  if (!is_checked(options)) {
    // `schur` needs the rate only to stay in range, and a whole one keeps a singular minor singular.
    const BalancedDisplacement<T> t =
        a.at(options.method == Method::schur ? std::round(a.grading.full) : a.grading.full);
    const LogDet<T> det = unbalanced(eliminate_by(options.method, t.matrix), t).first;
    return {{det, {options.method, no_estimate, det.sign != T{0}, det.sign == T{0}}}};
  }

  const double tolerance = tolerance_for<T>(options, a.given.n);
  DeterminantAttempt<T> best =
      best_attempt(a, {a.grading.full, 0}, options, [&](Method method, const BalancedDisplacement<T>& t) {
        return attempt_determinant(method, t, tolerance);
      });
  const bool definite = best.rules_out_pivoting;
  // No scaling helps a definite matrix much, so the probes judge it fairly while they leave it digits.
  const bool judged_fairly = definite && !has_no_digits(best.estimate);
  const bool dense_follows = !definite && expands_instead_of_pivoting(a.given.graph().machine(), a.given);
  const bool may_improve = !judged_fairly && !dense_follows && best.estimate > 2 * least_error<T>(a.given.n);
  if (options.method == Method::automatic && !best.passes(tolerance) && may_improve) {
    const DeterminantAttempt<T> repeated = attempt_by_repeating(a);
    const bool contradicted =
        !has_no_digits(best.estimate) && distance(repeated.determinant, best.determinant) > best.estimate;
    if (repeated.estimate < best.estimate && !contradicted) best = repeated;
  }
  return {{best.determinant, best.accuracy(options, tolerance)}, definite};
}
TESSERA_INSTANTIATE(structured_log_det);

}  // namespace tessera::detail

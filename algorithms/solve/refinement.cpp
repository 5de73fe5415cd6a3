#include "algorithms/solve/refinement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/eigen/perturb.hpp"
#include "algorithms/norms/norms.hpp"
#include "algorithms/norms/row_sizes.hpp"
#include "algorithms/solve/range.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr Index random_columns = 4;

template <Scalar T>
double largest_share(const TileView<T>& residual, const TileView<T>& terms) {
  ColumnStats shares = measure_shares(residual, terms);
  return shares.first_non_finite() ? infinite : largest_of(shares.largest());
}

// Infinite after an overflow.
template <Scalar T>
double largest_entry(const TileView<T>& a) {
  ColumnStats stats = measure_magnitudes(a, Band::all());
  return stats.first_non_finite() ? infinite : largest_of(stats.largest());
}

// How far each equation may be off, for columns of Z that are scaled from these sizes to 1: its residual, and
// the rounding that this may hide.
template <Scalar T>
RowSizes equation_errors(const Refined<T>& refined, const std::vector<double>& sizes) {
  const LogWeights weights = dividing_by(sizes);
  const RowSizes errors = RowSizes(refined.z).include(refined.residual, weights);
  add(2 * machine_epsilon<T>, RowSizes(refined.z).include(refined.terms, weights).column(), 1,
      errors.column());
  return errors;
}

// The bound lets all errors add up, which in a large system is too gloomy to refuse a solution for. Here they
// get random signs.
template <Scalar T>
double likely_error(const System<T>& system, const Refined<T>& refined, const Unknowns& unknowns,
                    const std::vector<double>& least_sizes) {
  const TileView<T>& z = refined.z;
  const auto sizes_in = [&](const TileView<T>& columns) {
    ColumnStats stats = measure_weighted(as_weights(unknowns.balanced),
                                         part(columns, unknowns.first, 0, unknowns.count, columns.cols), {});
    return stats.first_non_finite() ? std::vector(static_cast<std::size_t>(columns.cols), infinite)
                                    : stats.largest();
  };
  std::vector<double> sizes = sizes_in(z);
  std::ranges::transform(least_sizes, sizes, sizes.begin(), std::ranges::max);
  const RowSizes errors = equation_errors(refined, sizes);
  const double largest = errors.largest();
  if (largest == 0) return 0;
  const TileView<T> effect = blank_matrix<T>(z.graph(), z.rows, random_columns, z.tile());
  perturb({.amplitude = 1, .seed = 2}, effect);
  errors.weigh(largest, effect);
  system.solve(Op::none, effect);
  return largest * largest_of(sizes_in(effect));
}

}  // namespace

template <Scalar T>
bool Refined<T>::has_converged() const {
  return backward_error <= std::max(16.0, 4 * std::sqrt(static_cast<double>(z.rows))) * machine_epsilon<T>;
}

template struct Refined<float>;
template struct Refined<double>;
template struct Refined<std::complex<float>>;
template struct Refined<std::complex<double>>;

template <Scalar T>
Refined<T> refine_solution(const System<T>& system, const TileView<T>& c) {
  constexpr int most_steps = 30;
  // An equation whose terms are far below the others' has no digit until the errors have come down to them.
  constexpr int most_idle_steps = 4;
  Refined<T> result{copy_of(c), blank_like<T>(c), blank_like<T>(c), infinite};
  const TileView<T> correction = blank_like<T>(c);
  system.solve(Op::none, result.z);
  for (int step = 0, idle = 0;; ++step) {
    copy(c, result.residual);
    system.add_product(Form::values, -1, result.z, result.residual);
    assign(0, result.terms);
    system.add_product(Form::magnitudes, 1, result.z, result.terms);
    const double before = std::exchange(result.backward_error, largest_share(result.residual, result.terms));
    if (c.graph().assumes_typical_values()) result.backward_error = step == 0 ? 1 : 0;
    if (result.backward_error <= 2 * machine_epsilon<T> || result.backward_error == infinite) return result;
    if (result.backward_error > before / 2 && (result.has_converged() || ++idle == most_idle_steps)) break;
    if (step == most_steps) break;
    copy(result.residual, correction);
    system.solve(Op::none, correction);
    add(1, correction, 1, result.z);
  }
  if (result.has_converged()) return result;
  // Where the exact terms are all zero, the rounding of the last correction is all that is left of them.
  const TileView<T> attainable = copy_of(result.terms);
  system.add_product(Form::magnitudes, 1, correction, attainable);
  result.backward_error = largest_share(result.residual, attainable);
  return result;
}
TESSERA_INSTANTIATE(refine_solution);

template <Scalar T>
double deliver_solution(const System<T>& system, const Refined<T>& refined, const Unknowns& unknowns,
                        const Exponents& shifts, const std::vector<double>& least_sizes,
                        const TileView<T>& x) {
  if (x.is_empty()) return 0;
  const TileView<T> y = copy_of(part(refined.z, unknowns.first, 0, unknowns.count, x.cols));
  require_in_range(y, "the solution");
  const double likely = likely_error(system, refined, unknowns, least_sizes);
  if (!(likely < 0.5) && !x.graph().assumes_typical_values()) {
    throw Error(ErrorKind::singular,
                "the matrix is singular to working precision for this right-hand side: the solution has no "
                "correct digit");
  }
  const double loss = unscale_solution(unknowns.units, y, shifts);
  copy(y, x);
  return loss;
}
TESSERA_INSTANTIATE(deliver_solution);

// ‖ diag(units) |K⁻¹| errors ‖∞, as in LAPACK's expert drivers, but with one estimate for all columns.
template <Scalar T>
double error_bound(const System<T>& system, const Refined<T>& refined, const Unknowns& unknowns) {
  const TileView<T>& z = refined.z;
  if (z.is_empty()) return 0;
  LogWeights units = as_weights(sum_of(unknowns.units, Exponents(static_cast<std::size_t>(unknowns.count))));
  const double largest = std::ranges::max(units);
  for (double& unit : units) unit = std::max(unit - largest, std::numeric_limits<double>::min_exponent / 2.0);
  const std::vector<double> sizes =
      measure_weighted(units, part(z, unknowns.first, 0, unknowns.count, z.cols), {}).largest();
  std::vector<double> weights(static_cast<std::size_t>(z.rows));
  std::ranges::transform(units, weights.begin() + unknowns.first,
                         [](double unit) { return std::exp2(unit); });
  std::vector<double> errors(weights.size());
  load(equation_errors(refined, sizes).column(), column_major(errors.data(), z.rows, 1));
  const double bound = estimate_norm(z, errors, adjoint_of(system.solve), weights);
  return std::isnan(bound) ? infinite : std::max(bound, machine_epsilon<T>);
}
TESSERA_INSTANTIATE(error_bound);

template <Scalar T>
void reduce_errors(const System<T>& system, const TileView<T>& z) {
  const TileView<T> correction = blank_like<T>(z);
  system.add_product(Form::values, 1, z, correction);
  system.solve(Op::none, correction);
  add(-1, correction, 1, z);
}
TESSERA_INSTANTIATE(reduce_errors);

template <Scalar T>
bool keeps_errors(const System<T>& system, const TileView<T>& like, const Unknowns& unknowns, double rcond) {
  constexpr int steps = 3;
  const TileView<T> z = blank_matrix<T>(like.graph(), like.rows, random_columns, like.tile());
  const TileView<T> errors = part(z, unknowns.first, 0, unknowns.count, random_columns);
  perturb({.amplitude = 1, .seed = 3}, errors);
  // Errors that are a few roundings have so few bits that a step may be exact by chance. A factor gives them
  // more.
  constexpr double factor = 1 / std::numbers::ln2;
  const auto step = [&] {
    scale(static_cast<Real<T>>(factor), z);
    reduce_errors(system, z);
  };
  step();  // leaves the directions that are hardest to remove
  const double first = largest_entry(errors);
  for (int count = 0; count < steps; ++count) step();
  const double rate = rcond < machine_epsilon<T> ? 0.01 : 0.5;
  return first == infinite || largest_entry(errors) > first * std::pow(factor * rate, steps);
}
TESSERA_INSTANTIATE(keeps_errors);

}  // namespace tessera::detail

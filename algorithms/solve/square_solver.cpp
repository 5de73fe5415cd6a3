#include "algorithms/solve/square_solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/eigen/perturb.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/norms/norms.hpp"
#include "algorithms/solve/guarded_solver.hpp"
#include "algorithms/solve/range.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

constexpr Index random_solves = 4;
constexpr int most_retries = 3;
constexpr double unbounded = std::numeric_limits<double>::infinity();

// It also checks that A is finite.
template <Scalar T>
DiagonalScaling first_scaling(const TileView<T>& a, Method method) {
  if (method == Method::lu || method == Method::qr) return balance(a, measure_lines(a, "the matrix"));
  require_finite(a, "the matrix");
  const Exponents exponents = method == Method::cholesky ? diagonal_exponents(a) : symmetric_exponents(a);
  return {exponents, exponents};
}

template <Scalar T>
Factors<T> factor_by(DenseMethod how, const TileView<T>& a) {
  if (how.method == Method::lu) return lu_factors(a, factor_lu(a));
  if (how.method == Method::qr) return qr_factors(factor_qr(a));
  if (how.method == Method::ldl)
    return ldl_factors<T>(how.symmetry, a, std::make_shared<LdlPivots<T>>(factor_ldl(how.symmetry, a)));
  factor_cholesky(a);
  return cholesky_factors(a);
}

// The backward error, in roundings, that a sound factorization of this order stays below.
double usual_growth(Index order) { return std::max(64.0, static_cast<double>(order)); }

template <Scalar T>
bool has_grown(const Factors<T>& factors, double norm) {
  return !(factors.size() <= usual_growth(factors.packed.rows) * norm);
}

// The rounding in a product of n pivots, and in its logarithm.
template <Scalar T>
double product_error(const LogDet<T>& det, Index order) {
  const auto n = static_cast<double>(order);
  return std::sqrt(n) * machine_epsilon<T> + (n + 2 * std::abs(det.log_abs)) * machine_epsilon<double>;
}

}  // namespace

template <Scalar T>
SquareSolver<T>::SquareSolver(TileView<T> a, DenseMethod first)
    : a_(std::move(a)),
      best_(factorize(first, first_scaling(a_, first.method))),
      balanced_units_(best_.scaling.cols) {
  const std::optional<Index> zero_pivot = best_.factors.zero_pivot;
  probe(best_);
  judge(best_);
  if (first.method == Method::cholesky || (holds_up() && !best_.singular) || take_as_triangular()) return;

  for (int count = 1; count <= most_retries && !holds_up(); ++count) {
    const bool grew = has_grown(best_.factors, best_.norm);
    // Bad units can swamp a pivot, but only where the matrix needed new ones, and they get one more chance.
    if (best_.factors.zero_pivot && !grew && (count > 1 || best_.scaling.is_identity())) break;
    const bool by_qr = grew || best_.method == Method::qr || count == most_retries ||
                       best_.backward_error <= usual_growth(a_.rows) * machine_epsilon<T>;
    retry(by_qr ? Method::qr : Method::lu, grew ? best_.scaling : combined(best_.scaling, best_.natural));
  }
  if (best_.singular && zero_pivot) {
    best_.method = first.method;
    best_.factors.zero_pivot = zero_pivot;
    best_.rcond = 0;
  }
}

template <Scalar T>
auto SquareSolver<T>::factorize(DenseMethod method, DiagonalScaling scaling) const -> Attempt {
  const TileView<T> packed = scaled_copy(scaling, a_);
  ColumnStats columns = measure_magnitudes(packed, Band::all());
  Factors<T> factors = factor_by(method, packed);
  return {method.method, std::move(scaling), std::move(factors), largest_of(columns.sums())};
}

template <Scalar T>
void SquareSolver<T>::retry(Method method, DiagonalScaling scaling) {
  best_.factors = {};  // their memory is needed
  best_ = factorize({method}, std::move(scaling));
  probe(best_);
  judge(best_);
}

template <Scalar T>
System<T> SquareSolver<T>::system_of(const Attempt& attempt) const {
  const auto add_product = [a = a_, scaling = attempt.scaling](Form form, T alpha, const TileView<T>& z,
                                                               const TileView<T>& y) {
    add_scaled_product(form, alpha, scaling, a, z, y);
  };
  return {add_product, attempt.factors.solve};
}

// Skeel's scaling: unknowns of these sizes come to 1, and so do the terms of each equation.
template <Scalar T>
DiagonalScaling SquareSolver<T>::units_for(const DiagonalScaling& scaling, std::vector<double> sizes) const {
  const auto or_least = [](std::vector<double> values) {
    double least = 1;
    for (const double value : values) least = value > 0 ? std::min(least, value) : least;
    for (double& value : values) value = value > 0 && value < unbounded ? value : least;
    return rounded(logarithms_of(std::move(values)));
  };
  const Exponents cols = or_least(std::move(sizes));
  ColumnStats terms =
      measure_weighted(as_weights(sum_of(scaling.cols, cols)), transpose(a_), as_weights(scaling.rows));
  return {negated(or_least(terms.sums())), cols};
}

// Random right-hand sides show the natural size of each unknown. The factors are sound if they solve for them
// with a small backward error in those units.
template <Scalar T>
void SquareSolver<T>::probe(Attempt& attempt) const {
  const Factors<T>& factors = attempt.factors;
  attempt.backward_error = unbounded;
  if (factors.zero_pivot) {
    if (attempt.method != Method::lu || attempt.scaling.is_identity()) return;
    for (Index k = 0; const T pivot : factors.diagonal) {
      if (pivot == T{0}) assign(static_cast<Real<T>>(machine_epsilon<T>), part(factors.packed, k, k, 1, 1));
      ++k;
    }
  }
  const TileView<T> residual = random_matrix<T>(a_.graph(), a_.rows, random_solves, a_.tile());
  const TileView<T> z = copy_of(residual);
  factors.solve(Op::none, z);
  ColumnStats columns = measure_magnitudes(z, Band::all());
  if (columns.first_non_finite()) {
    // Then tiny pivots are the best sign of which unknowns are large.
    std::vector<double> sizes(static_cast<std::size_t>(a_.rows), 1);
    for (std::size_t j = 0; const T pivot : factors.diagonal) {
      const double size = std::abs(pivot);
      sizes[j++] =
          size > 0 && size < machine_epsilon<T> ? 1 / std::max(size, std::numeric_limits<double>::min()) : 1;
    }
    attempt.natural = units_for(attempt.scaling, std::move(sizes));
    return;
  }
  const std::vector<double> lengths = columns.largest();
  attempt.natural = units_for(attempt.scaling, relative_row_sizes(z, lengths));
  system_of(attempt).add_product(Form::values, -1, z, residual);
  const std::vector<double> errors = relative_row_sizes(residual, lengths);
  if (factors.zero_pivot) return;
  attempt.backward_error = 0;
  if (a_.graph().assumes_typical_values()) return;
  for (std::size_t i = 0; i < errors.size(); ++i)
    attempt.backward_error = std::max(attempt.backward_error, std::ldexp(errors[i], attempt.natural.rows[i]));
}

// A matrix is not singular if it is well conditioned in some units, or if refinement converges all the same.
template <Scalar T>
void SquareSolver<T>::judge(Attempt& attempt) const {
  if (attempt.backward_error == unbounded) return;
  attempt.rcond = estimate_rcond(a_, attempt.norm, attempt.factors.solve);
  attempt.singular = false;
  if (attempt.rcond >= std::sqrt(machine_epsilon<T>) || a_.graph().assumes_typical_values()) return;

  Factors<T> natural = in_units(attempt.natural, attempt.factors);
  constexpr double worth_new_units = 16;
  if (const double rcond = estimate_rcond(a_, 1, adjoint_of(natural.solve));
      rcond > worth_new_units * attempt.rcond) {
    attempt.scaling = combined(attempt.scaling, std::exchange(attempt.natural, {}));
    attempt.factors = std::move(natural);
    attempt.rcond = rcond;
    if (rcond >= std::sqrt(machine_epsilon<T>)) return;
  }
  // The 1-norm overstates the condition of a large dense matrix, but by no more than this.
  attempt.singular = attempt.rcond * std::sqrt(static_cast<double>(a_.rows)) < machine_epsilon<T> ||
                     keeps_errors(system_of(attempt), a_, {0, a_.rows, {}}, attempt.rcond);
}

// QR may still find digits in a matrix that seems singular, if the rounding of these factors is well above
// A's.
template <Scalar T>
bool SquareSolver<T>::holds_up() const {
  const double roundings = best_.singular && best_.method != Method::qr ? 8 : usual_growth(a_.rows);
  return best_.backward_error <= roundings * machine_epsilon<T>;
}

// Pivoting can only harm a triangular matrix, whose inverse may even overflow while its determinant is exact.
template <Scalar T>
bool SquareSolver<T>::take_as_triangular() {
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    if (largest_of(measure_magnitudes(a_, Band::of(opposite(triangle), Diagonal::unit)).largest()) > 0)
      continue;
    const TileView<T> packed = best_.factors.packed;
    const DiagonalScaling scaling = first_scaling(a_, Method::lu);
    copy(a_, packed);
    scale_by_powers(scaling.rows, packed, scaling.cols);
    best_ = {Method::lu, scaling, triangular_factors<T>({packed, triangle}), norm(Norm::one, packed)};
    best_.singular = best_.factors.zero_pivot.has_value();
    best_.rcond = best_.singular ? 0 : 1;  // in the limit of its best scalings, it is diagonal
    is_triangular_ = true;
    return true;
  }
  return false;
}

// With E = I − F⁻¹ A, the error of log det is about the trace of E, which is the mean of 3 zᴴ E z for
// uniformly random z. The spread of that mean is about ‖E z‖.
template <Scalar T>
DenseLogDet<T> SquareSolver<T>::log_det() const {
  DenseLogDet<T> det{{T{0}, -unbounded}, best_.method, best_.rcond, unbounded, best_.singular};
  if (best_.factors.zero_pivot) return det;
  static_cast<LogDet<T>&>(det) =
      in_units(inverse_of(best_.scaling), best_.factors).determinant.template as_log_det<T>();
  if (std::isnan(det.log_abs) || det.log_abs == unbounded)
    throw Error(ErrorKind::overflow, "an entry of the factors is too large for this precision");
  if (best_.singular) return det;
  det.error_bound = product_error(det, a_.rows);
  if (is_triangular_) return det;

  const TileView<T> z = random_matrix<T>(a_.graph(), a_.rows, random_solves, a_.tile());
  std::vector<T> before(static_cast<std::size_t>(z.rows * z.cols));
  std::vector<T> after(before.size());
  load(z, column_major(before.data(), z.rows, z.cols));
  reduce_errors(system_of(best_), z);
  load(z, column_major(after.data(), z.rows, z.cols));
  std::complex<double> trace = 0;
  double squares = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    trace += std::complex<double>(before[i] * after[i]);
    squares += std::norm(std::complex<double>(after[i]));
  }
  constexpr double safety = 8;
  det.error_bound += safety * (3 * std::abs(trace) / random_solves + std::sqrt(3 * squares / random_solves));
  return det;
}

template <Scalar T>
auto SquareSolver<T>::solve_with(const Attempt& attempt, const TileView<T>& b) const -> Solution {
  const Exponents shifts = right_side_shifts(attempt.scaling.rows, b, attempt.norm);
  const TileView<T> c = copy_of(b, a_.tile());
  scale_by_powers(attempt.scaling.rows, c, shifts);
  return {refine_solution(system_of(attempt), c), shifts};
}

template <Scalar T>
DenseSolve SquareSolver<T>::solve(const TileView<T>& b) {
  if (best_.singular) throw singular_to_working_precision(best_.rcond, best_.factors.zero_pivot);
  Solution solution = solve_with(best_, b);
  // These right-hand sides may need other units than random ones do.
  for (const Method method : {best_.method == Method::qr ? Method::qr : Method::lu, Method::qr}) {
    const Refined<T>& refined = solution.refined;
    if (refined.has_converged() || refined.backward_error == unbounded || is_triangular_) break;
    const std::vector<double> sizes =
        relative_row_sizes(refined.z, measure_magnitudes(refined.z, Band::all()).largest());
    Attempt next = factorize({method}, combined(best_.scaling, units_for(best_.scaling, sizes)));
    Solution other = solve_with(next, b);
    if (other.refined.backward_error >= refined.backward_error) continue;
    next.rcond = best_.rcond;
    next.singular = false;
    best_ = std::move(next);
    solution = std::move(other);
  }
  const Unknowns all{0, a_.rows, best_.scaling.cols, sum_of(best_.scaling.cols, negated(balanced_units_))};
  const double loss = deliver_solution(system_of(best_), solution.refined, all, solution.shifts, {}, b);
  return {best_.method, best_.rcond, loss + error_bound(system_of(best_), solution.refined, all)};
}

TESSERA_INSTANTIATE_CLASS(SquareSolver);

template <Scalar T>
DenseLogDet<T> log_det_in_place(const TileView<T>& a, DenseMethod method) {
  const DiagonalScaling scaling = first_scaling(a, method.method);
  scale_by_powers(scaling.rows, a, scaling.cols);
  const double size = norm(Norm::one, a);
  GuardedSolver<T> solver(factor_by(method, a), scaling, [size] { return size; });
  if (has_grown(solver.factors(), size)) {
    throw Error(ErrorKind::out_of_memory,
                "the pivots grew, and there is no room for a copy of the matrix to start again from: name "
                "the method qr");
  }
  const double rcond = solver.rcond();
  const double backward_error = std::max(1.0, solver.growth()) * machine_epsilon<T>;
  const LogDet<T> det = solver.log_det();
  const bool singular = rcond < machine_epsilon<T>;
  const double bound = static_cast<double>(a.rows) * backward_error / rcond + product_error(det, a.rows);
  return {det, method.method, rcond, singular ? unbounded : bound, singular};
}
TESSERA_INSTANTIATE(log_det_in_place);

}  // namespace tessera::detail

#include "algorithms/solve/least_squares_solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/norms/balance.hpp"
#include "algorithms/norms/norms.hpp"
#include "algorithms/solve/range.hpp"
#include "codelets/entrywise/scale.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
void permute_if_any(const Permutation& permutation, const TileView<T>& a) {
  if (!permutation.empty()) permute_rows(permutation, a);
}

// Whether the heaviest has more than this lead over the median row that is not 0, or the last that R needs.
bool leads_by(double factor, const RowSizes& sizes, Index cols) {
  constexpr double above_zero = std::numeric_limits<double>::denorm_min();
  const Index rows = sizes.count_from(above_zero);
  if (rows == 0) return false;
  const Index typical = std::clamp(cols - 1, rows / 2, rows - 1);
  return sizes.count_from(std::max(sizes.largest() / factor, above_zero)) <= typical;
}

}  // namespace

void require_independent(std::optional<Index> dependent, std::string_view line) {
  if (!dependent) return;
  throw Error(
      ErrorKind::singular,
      fmt::format("the matrix is rank deficient to working precision: {0} {1} is zero or a combination "
                  "of the {0}s before it; the SVD gives the solution of least norm (solve_by_svd, or solve "
                  "--method svd)",
                  line, *dependent),
      dependent);
}

// A heavy row with zeros in it shows in the plain sizes, and one in a column of small units in the relative.
template <Scalar T>
bool has_heavy_rows(const TileView<T>& a, const RowSizes& rows, const std::vector<double>& columns) {
  const double harmless = std::max(256.0, std::pow(machine_epsilon<T>, -0.25));
  if (leads_by(harmless, rows, a.cols)) return true;
  return !are_within(16, columns) && leads_by(harmless, RowSizes(a).include(a, dividing_by(columns)), a.cols);
}
TESSERA_INSTANTIATE(has_heavy_rows);

template <Scalar T>
LeastSquaresSolver<T>::LeastSquaresSolver(TileView<T> a, std::string_view line)
    : a_(std::move(a)),
      line_(line),
      units_(column_exponents(a_, {})),
      first_unknown_(a_.tile_rows() * a_.tile()),
      best_(factorize({}, {})) {
  if (!best_.singular) return;
  if (std::optional<Attempt> sorted = with_heavy_rows_first()) {
    if (!sorted->singular) {
      best_ = std::move(*sorted);
      return;
    }
    // Weights change neither the rank nor the first dependent column, but they hide which one it is.
    const TileView<T> unweighted = scaled_copy(balance(a_, measure_lines(a_, nullptr)), a_);
    factor_qr(unweighted);
    require_independent(conditioning_of(balanced_triangle(unweighted), a_.rows).dependent_column, line_);
  }
  require_independent(best_.conditioning.dependent_column, line_);
}

template <Scalar T>
TileView<T> LeastSquaresSolver<T>::blank_sides(Index cols) const {
  return blank_matrix<T>(a_.graph(), first_unknown_ + a_.cols, cols, a_.tile());
}

template <Scalar T>
auto LeastSquaresSolver<T>::factorize(Permutation rows, Permutation cols) const -> Attempt {
  const TileView<T> packed = scaled_copy({{}, units_}, a_);
  permute_if_any(rows, packed);
  permute_if_any(cols, transpose(packed));
  Attempt attempt{std::move(rows), std::move(cols), factor_qr(packed)};
  attempt.conditioning = conditioning_of(balanced_triangle(packed), a_.rows);
  // Heavy rows, or very many rows in single precision, make columns look dependent that are not.
  attempt.singular = attempt.conditioning.dependent_column &&
                     (attempt.conditioning.rcond == 0 ||
                      keeps_errors(system_of(attempt), blank_sides(0), {first_unknown_, a_.cols, {}},
                                   attempt.conditioning.rcond));
  return attempt;
}

// Householder QR respects light rows if the heavy ones come first, and each has its largest entry on the
// diagonal (Powell and Reid). An LU of the heaviest rows finds that order of the columns.
template <Scalar T>
auto LeastSquaresSolver<T>::with_heavy_rows_first() -> std::optional<Attempt> {
  if (std::exchange(has_tried_sorting_, true)) return std::nullopt;
  const MatrixSizes sizes = measure_lines(a_, nullptr);
  const DiagonalScaling scaling = balance(a_, sizes);
  if (scaling.is_identity()) return std::nullopt;
  std::vector<std::pair<bool, int>> lightness;
  lightness.reserve(scaling.rows.size());
  for (std::size_t i = 0; i < scaling.rows.size(); ++i)
    lightness.emplace_back(sizes.rows.largest[i] == 0, scaling.rows[i]);
  Permutation rows = ascending_order(lightness);
  const auto heaviest = [&] {
    const TileView<T> sorted = scaled_copy(scaling, a_);
    permute_rows(rows, sorted);
    return copy_of(transpose(square(sorted)));
  };
  Permutation cols = permutation_from_pivots(factor_lu(heaviest()), a_.cols);
  return factorize(std::move(rows), std::move(cols));
}

template <Scalar T>
System<T> LeastSquaresSolver<T>::system_of(const Attempt& attempt) const {
  const auto top = [m = a_.rows](const TileView<T>& z) { return part(z, 0, 0, m, z.cols); };
  const auto bottom = [this](const TileView<T>& z) { return part(z, first_unknown_, 0, a_.cols, z.cols); };
  const auto add_product = [=, this](Form form, T alpha, const TileView<T>& z, const TileView<T>& y) {
    const TileView<T> r = copy_of(top(z));
    if (form == Form::magnitudes) std::ranges::for_each(r.tile_list(), take_magnitudes<T>);
    add(alpha, r, 1, top(y));
    add_scaled_product(form, alpha, {{}, units_}, a_, bottom(z), top(y));
    add_scaled_product(form, alpha, {units_, {}}, adjoint(a_), top(z), bottom(y));
  };
  // With h = R⁻ᴴ g and (d, e) = Qᴴ f, the solution for (f, g) is r = Q (h, e) and x = R⁻¹ (d − h).
  const auto solve = [=](Op /*op*/, const TileView<T>& z) {
    const auto r = upper(attempt.q.packed);
    const TileView<T> d = part(z, 0, 0, r.matrix.rows, z.cols);
    permute_if_any(attempt.rows, top(z));
    permute_if_any(attempt.cols, bottom(z));
    apply_q(Side::left, Op::adjoint, attempt.q, top(z));
    solve_triangular(adjoint(r), bottom(z));
    const TileView<T> h = copy_of(bottom(z));
    add(1, d, -1, bottom(z));
    copy(h, d);
    solve_triangular(r, bottom(z));
    apply_q(Side::left, Op::none, attempt.q, top(z));
    permute_if_any(inverted(attempt.rows), top(z));
    permute_if_any(inverted(attempt.cols), bottom(z));
  };
  return {add_product, solve};
}

template <Scalar T>
void LeastSquaresSolver<T>::solve(Op op, const TileView<T>& b, const TileView<T>& x, DenseSolve* report) {
  const bool fits = op == Op::none;
  const Exponents rows = fits ? Exponents{} : units_;
  const Exponents shifts = right_side_shifts(rows, b, 1);
  const TileView<T> c = blank_sides(b.cols);
  const TileView<T> given = part(c, fits ? 0 : first_unknown_, 0, b.rows, b.cols);
  copy(b, given);
  scale_by_powers(rows, given, shifts);

  Refined<T> refined = refine_solution(system_of(best_), c);
  if (!refined.has_converged()) {
    if (std::optional<Attempt> sorted = with_heavy_rows_first(); sorted && !sorted->singular) {
      Refined<T> other = refine_solution(system_of(*sorted), c);
      if (other.backward_error <= refined.backward_error) {
        best_ = std::move(*sorted);
        refined = std::move(other);
      }
    }
  }
  // Where the columns explain none of B, the right answer is 0, and its rounding is no reason to refuse it.
  const std::vector<double> least_sizes =
      fits ? measure_magnitudes(given, Band::all()).largest() : std::vector<double>{};
  const Unknowns unknowns = fits ? Unknowns{first_unknown_, a_.cols, units_} : Unknowns{0, a_.rows, {}};
  const double loss = deliver_solution(system_of(best_), refined, unknowns, shifts, least_sizes, x);
  if (report != nullptr)
    *report = {Method::qr, best_.conditioning.rcond, loss + error_bound(system_of(best_), refined, unknowns)};
}

TESSERA_INSTANTIATE_CLASS(LeastSquaresSolver);

}  // namespace tessera::detail

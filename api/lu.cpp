#include "tessera/lu.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "algorithms/distributed/host.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/norms/balance.hpp"
#include "algorithms/norms/norms.hpp"
#include "api/factors.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::Band;
using detail::collective;
using detail::DiagonalScaling;
using detail::Exponents;
using detail::RowPivoting;
using detail::same;
using detail::TileView;
using detail::view;

namespace {

template <Scalar T>
struct Pivoted {
  std::vector<Index> pivots;
  std::optional<Index> zero_pivot;
  double diagonal_growth;
  std::shared_ptr<detail::GuardedSolver<T>> solver;  // if the matrix is square
};

// For the factors of A under a scaling, whose matrix had this norm.
template <Scalar T>
Pivoted<T> described(const TileView<T>& lu, std::vector<Index> pivots, const DiagonalScaling& scaling,
                     double norm) {
  detail::Factors<T> factors = lu_factors(lu, pivots);
  if (detail::first_non_finite(factors.diagonal)) require_in_range(lu, "an entry of the factors");
  const std::optional<Index> zero_pivot = factors.zero_pivot;
  double growth = 0;
  for (const T pivot : factors.diagonal) growth = std::max(growth, std::abs(pivot) / norm);
  return {std::move(pivots), zero_pivot, growth,
          lu.rows == lu.cols ? solver_with(std::move(factors), scaling, norm) : nullptr};
}

// With the pivots of A itself. The libraries' panels multiply by a pivot's reciprocal, which near the ends of
// the range overflows or loses digits. Scaling the columns meanwhile changes neither the pivots nor any
// rounding.
template <Scalar T>
Pivoted<T> factor_as_given(const TileView<T>& a, const detail::LineSizes& columns, RowPivoting pivoting) {
  const Exponents protection =
      detail::has_extreme<T>(columns.largest) ? column_exponents(a, {}) : Exponents{};
  scale_by_powers({}, a, protection);
  std::vector<Index> pivots = factor_lu(a, pivoting);
  scale_by_powers({}, a, detail::negated(protection), Band::upper());
  if (!protection.empty()) require_in_range(a, "an entry of the factors");
  return described(a, std::move(pivots), {}, detail::largest_of(columns.sums));
}

template <Scalar T>
Pivoted<T> factor_scaled(const TileView<T>& a, const DiagonalScaling& scaling, RowPivoting pivoting) {
  scale_by_powers(scaling.rows, a, scaling.cols);
  detail::ColumnStats columns = measure_magnitudes(a, Band::all());
  std::vector<Index> pivots = factor_lu(a, pivoting);
  return described(a, std::move(pivots), scaling, detail::largest_of(columns.sums()));
}

// Whether the factors of A itself stay in range, if those of the scaled matrix do.
template <Scalar T>
bool can_be_undone(const DiagonalScaling& scaling) {
  using Limits = std::numeric_limits<Real<T>>;
  const auto reach = [](const Exponents& exponents) {
    return std::abs(std::ranges::max(exponents, {}, [](int e) { return std::abs(e); }));
  };
  return reach(scaling.rows) + std::max(reach(scaling.rows), reach(scaling.cols)) <=
         Limits::max_exponent - 2 * Limits::digits;
}

// From P R A C = L U to P A = (S⁻¹ L S) (S⁻¹ U C⁻¹), where S = P R Pᵀ. No digit changes.
template <Scalar T>
void undo_scaling(const TileView<T>& lu, const DiagonalScaling& scaling, Pivoted<T>& result) {
  const double size = result.solver->factors().size();
  const Exponents rows =
      detail::permuted(detail::permutation_from_pivots(result.pivots, lu.rows), scaling.rows);
  scale_by_powers(detail::negated(rows), lu, rows, Band::strictly_lower());
  scale_by_powers(detail::negated(rows), lu, detail::negated(scaling.cols), Band::upper());
  detail::Factors<T> factors = in_units(scaling, lu_factors(lu, result.pivots));
  factors.size = [size] { return size; };
  result.solver = solver_with(std::move(factors), scaling, result.solver->norm());
}

template <Scalar T>
Pivoted<T> factor_with_balanced_pivots(const TileView<T>& a, const DiagonalScaling& scaling,
                                       const detail::LineSizes& columns) {
  if (can_be_undone<T>(scaling)) {
    Pivoted<T> result = factor_scaled(a, scaling, RowPivoting::tournament);
    undo_scaling(a, scaling, result);
    return result;
  }
  // No factors of A itself can hold all that matters of it, so solves get factors of their own.
  Pivoted<T> result = factor_scaled(scaled_copy({}, a), scaling, RowPivoting::tournament);
  result.pivots = factor_as_given(a, columns, RowPivoting::tournament).pivots;
  return result;
}

}  // namespace

template <Scalar T>
Lu<T>::Lu(Matrix<T> a, Scaling scaling, Safeguards safeguards)
    : packed_(std::move(a)), safeguards_(safeguards) {
  collective(packed_.context(), "lu", {same(packed_), scaling, safeguards}, [&] {
    const TileView<T> lu = view(packed_);
    const bool equilibrates = scaling == Scaling::equilibrate;
    const detail::MatrixSizes sizes = measure_lines(lu, "the matrix");
    const DiagonalScaling balanced = equilibrates || (safeguards == Safeguards::on && lu.rows == lu.cols)
                                         ? balance(lu, sizes)
                                         : DiagonalScaling{};
    const RowPivoting pivoting =
        safeguards == Safeguards::on ? RowPivoting::tournament : RowPivoting::partial;
    Pivoted<T> result = [&] {
      if (balanced.is_identity()) return factor_as_given(lu, sizes.cols, pivoting);
      return equilibrates ? factor_scaled(lu, balanced, pivoting)
                          : factor_with_balanced_pivots(lu, balanced, sizes.cols);
    }();
    pivots_ = std::move(result.pivots);
    zero_pivot_ = result.zero_pivot;
    diagonal_growth_ = result.diagonal_growth;
    solver_ = std::move(result.solver);
    if (!equilibrates) norm_ = detail::largest_of(sizes.cols.sums);
  });
}

template <Scalar T>
Lu<T>::Lu(Matrix<T> packed, std::vector<Index> pivots, double norm)
    : packed_(std::move(packed)), pivots_(std::move(pivots)), norm_(norm) {
  const detail::Agreed same_pivots{detail::Digest().add_all<Index>(pivots_), "the pivots"};
  const detail::Agreed same_norm{detail::Digest().add(norm), "the norm"};
  collective(packed_.context(), "Lu::from_factors", {same(packed_), same_pivots, same_norm}, [&] {
    const TileView<T> lu = view(packed_);
    require_finite(lu, "the factors");
    const Index steps = square(lu).rows;
    detail::require(std::ssize(pivots_) == steps &&
                        std::ranges::all_of(pivots_, [&](Index row) { return row >= 1 && row <= lu.rows; }),
                    fmt::format("the factors need {} pivots, each from 1 to {}", steps, lu.rows));
    // Callers who have no use for `rcond` pass any norm, so the safeguards find their own.
    solver_ = std::make_shared<detail::GuardedSolver<T>>(lu_factors(lu, pivots_), DiagonalScaling{},
                                                         [lu] { return norm_from_lu(lu); });
    zero_pivot_ = solver_->factors().zero_pivot;
  });
}

template <Scalar T>
Lu<T> Lu<T>::from_factors(Matrix<T> packed, std::vector<Index> pivots, double norm) {
  return {std::move(packed), std::move(pivots), norm};
}

template <Scalar T>
void Lu<T>::solve(Matrix<T>& b, Op op) const {
  solve_with_factors("Lu::solve", packed_, solver_.get(), op, b, safeguards_);
}

template <Scalar T>
Matrix<T> Lu<T>::inverse() const {
  return inverse_from_factors("Lu::inverse", packed_, solver_.get(), safeguards_);
}

template <Scalar T>
LogDet<T> Lu<T>::log_det() const {
  require_square(view(packed_), "the matrix");
  if (safeguards_ == Safeguards::on) detail::require_little_growth<T>(diagonal_growth_, packed_.rows());
  return solver_->log_det();
}

template <Scalar T>
double Lu<T>::rcond() const {
  return detail::ask_factors("Lu::rcond", packed_,
                             [&] { return norm_ ? solver_->unscaled_rcond(*norm_) : solver_->rcond(); });
}

template <Scalar T>
Matrix<T> Lu<T>::lower() const {
  return extract_triangle(packed_.context(), part(view(packed_), 0, 0, packed_.rows(), std::ssize(pivots_)),
                          Triangle::lower, Diagonal::unit);
}

template <Scalar T>
Matrix<T> Lu<T>::upper() const {
  return extract_triangle(packed_.context(), part(view(packed_), 0, 0, std::ssize(pivots_), packed_.cols()),
                          Triangle::upper);
}

template <Scalar T>
std::vector<Index> Lu<T>::permutation() const {
  return detail::permutation_from_pivots(pivots_, packed_.rows());
}

template <Scalar T>
std::optional<Index> Lu<T>::zero_pivot() const {
  detail::require_not_moved_from(packed_);
  return zero_pivot_;
}

TESSERA_INSTANTIATE_CLASS(Lu);

}  // namespace tessera

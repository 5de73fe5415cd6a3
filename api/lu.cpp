#include "tessera/lu.hpp"

#include <fmt/core.h>

#include "algorithms/condition.hpp"
#include "algorithms/host.hpp"
#include "algorithms/lu.hpp"
#include "algorithms/norms.hpp"
#include "algorithms/product.hpp"
#include "algorithms/scaling.hpp"
#include "api/factors.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::Band;
using detail::collective;
using detail::Exponents;
using detail::same;
using detail::TileView;
using detail::view;

namespace {

// The libraries' panels multiply by a pivot's reciprocal, which near the ends of the range overflows or
// loses digits. Scaling the columns meanwhile changes neither the pivots nor any rounding.
template <Scalar T>
Exponents protective_exponents(const TileView<T>& a, const std::vector<double>& column_sizes) {
  return detail::has_extreme<T>(column_sizes) ? column_exponents(a, {}) : Exponents{};
}

}  // namespace

template <Scalar T>
Lu<T>::Lu(Matrix<T> a, Scaling scaling) : packed_(std::move(a)) {
  collective(packed_.context(), "lu", {same(packed_), scaling}, [&] {
    const TileView<T> lu = view(packed_);
    detail::Survey magnitudes = survey_magnitudes(lu, Band::all(), "the matrix");
    if (scaling == Scaling::equilibrate) {
      magnitudes.finish();
      row_exponents_ = column_exponents(transpose(lu), {});
      col_exponents_ = column_exponents(lu, row_exponents_);
      scale_by_powers(row_exponents_, lu, col_exponents_);
      magnitudes = survey_magnitudes(lu, Band::all());
    }
    norm_ = detail::largest_of(magnitudes.sums());

    const Exponents protection = protective_exponents(lu, magnitudes.largest());
    scale_by_powers({}, lu, protection);
    pivots_ = factor_lu(lu);
    scale_by_powers({}, lu, detail::negated(protection), Band::upper());
    diagonal_ = load_diagonal(lu);
    if (!protection.empty() || detail::first_non_finite(diagonal_))
      require_in_range(lu, "an entry of the factors");
  });
}

template <Scalar T>
Lu<T>::Lu(Matrix<T> packed, std::vector<Index> pivots, double norm)
    : packed_(std::move(packed)), pivots_(std::move(pivots)), norm_(norm) {
  const detail::Agreed same_pivots{detail::Digest().add_all<Index>(pivots_), "the pivots"};
  collective(packed_.context(), "Lu::from_factors", {same(packed_), same_pivots}, [&] {
    require_finite(view(packed_), "the factors");
    diagonal_ = load_diagonal(view(packed_));
    const Index rows = packed_.rows();
    detail::require(pivots_.size() == diagonal_.size() &&
                        std::ranges::all_of(pivots_, [&](Index row) { return row >= 1 && row <= rows; }),
                    fmt::format("the factors need {} pivots, each from 1 to {}", diagonal_.size(), rows));
  });
}

template <Scalar T>
Lu<T> Lu<T>::from_factors(Matrix<T> packed, std::vector<Index> pivots, double norm) {
  return {std::move(packed), std::move(pivots), norm};
}

template <Scalar T>
void Lu<T>::solve(Matrix<T>& b, Op op) const {
  collective(packed_.context(), "Lu::solve", {same(packed_), same(b), op}, [&] {
    solve_in_place(view(packed_), view(b), [&](const TileView<T>& x) {
      detail::require_no_zero_pivot(zero_pivot());
      scale_by_powers(op == Op::none ? row_exponents_ : col_exponents_, x, {});
      solve_lu(view(packed_), permutation(), op, x);
      scale_by_powers(op == Op::none ? col_exponents_ : row_exponents_, x, {});
    });
  });
}

template <Scalar T>
Matrix<T> Lu<T>::inverse() const {
  Matrix<T> result(packed_.context(), packed_.rows(), packed_.cols(), packed_.tile());
  collective(packed_.context(), "Lu::inverse", {same(packed_)}, [&] {
    require_square(view(packed_), "the matrix");
    detail::require_no_zero_pivot(zero_pivot());
    invert_lu(view(packed_), permutation(), view(result));
    scale_by_powers(col_exponents_, view(result), row_exponents_);
    require_in_range(view(result), "the inverse");
  });
  return result;
}

template <Scalar T>
LogDet<T> Lu<T>::log_det() const {
  require_square(view(packed_), "the matrix");
  detail::Product product;
  for (std::size_t i = 0; i < diagonal_.size(); ++i) {
    const bool swapped = std::cmp_not_equal(pivots_[i], i + 1);
    product.multiply_by(swapped ? -diagonal_[i] : diagonal_[i]);
  }
  product.divide_by_powers_of_two(row_exponents_);
  product.divide_by_powers_of_two(col_exponents_);
  return product.as_log_det<T>();
}

template <Scalar T>
double Lu<T>::rcond() const {
  double estimate = 0;
  collective(packed_.context(), "Lu::rcond", {same(packed_)}, [&] {
    const TileView<T> lu = view(packed_);
    require_square(lu, "the matrix");
    if (zero_pivot()) return;
    estimate = detail::estimate_rcond<T>(
        lu, norm_, [&, rows = permutation()](Op op, const TileView<T>& x) { solve_lu(lu, rows, op, x); });
  });
  return estimate;
}

template <Scalar T>
Matrix<T> Lu<T>::lower() const {
  return extract_triangle(packed_.context(), part(view(packed_), 0, 0, packed_.rows(), std::ssize(diagonal_)),
                          Triangle::lower, Diagonal::unit);
}

template <Scalar T>
Matrix<T> Lu<T>::upper() const {
  return extract_triangle(packed_.context(), part(view(packed_), 0, 0, std::ssize(diagonal_), packed_.cols()),
                          Triangle::upper);
}

template <Scalar T>
std::vector<Index> Lu<T>::permutation() const {
  return detail::permutation_from_pivots(pivots_, packed_.rows());
}

template <Scalar T>
std::optional<Index> Lu<T>::zero_pivot() const {
  return detail::first_zero(diagonal_);
}

TESSERA_INSTANTIATE_CLASS(Lu);

}  // namespace tessera

#include "tessera/ldl.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/condition.hpp"
#include "algorithms/ldl.hpp"
#include "algorithms/norms.hpp"
#include "algorithms/product.hpp"
#include "algorithms/scaling.hpp"
#include "api/factors.hpp"
#include "api/symmetry_check.hpp"
#include "codelets/add.hpp"
#include "codelets/ldl/sytrf.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::Band;
using detail::collective;
using detail::magnitude;
using detail::PivotColumn;
using detail::same;
using detail::scalar_of;
using detail::TileView;
using detail::view;

namespace {

template <Scalar T>
TileView<T> lower_view(const Matrix<T>& packed, const LdlOptions& options) {
  return as_lower(options.triangle, view(packed), options.symmetry);
}

// Calls visit(k, pivot) with the first column of each block.
template <Scalar T, class Visit>
void for_each_block(const std::vector<PivotColumn<T>>& d, const Visit& visit) {
  for (std::size_t k = 0; k < d.size(); k += d[k].starts_pair() ? 2 : 1) visit(static_cast<Index>(k), d[k]);
}

// An entry of L that overflows spoils a later pivot, so this covers both factors.
template <Scalar T>
void require_finite_pivots(const std::vector<PivotColumn<T>>& d) {
  const auto bad = std::ranges::find_if(d, [](const PivotColumn<T>& pivot) {
    return !std::isfinite(magnitude(pivot.diagonal)) || !std::isfinite(magnitude(pivot.below));
  });
  if (bad != d.end()) throw detail::factors_overflow(bad - d.begin() + 1);
}

}  // namespace

template <Scalar T>
Ldl<T>::Ldl(Matrix<T> a, const LdlOptions& options) : packed_(std::move(a)), options_(options) {
  const auto factorize = [&] {
    require_square(view(packed_), "the matrix");
    detail::SymmetryCheck<T>(view(packed_), "the matrix", options.triangle.named(), options.symmetry.named())
        .check_all();
    const TileView<T> l = lower_view(packed_, options);
    if (options.symmetry == Symmetry::hermitian) {
      for (Index k = 0; k < l.tile_rows(); ++k) make_diagonal_real({}, l(k, k));
    }
    const bool equilibrates = options.scaling == Scaling::equilibrate;
    if (equilibrates) {
      require_finite(l, "the matrix", Band::lower());
      exponents_ = symmetric_exponents(l);
      scale_by_powers(exponents_, l, exponents_, Band::lower());
    }
    detail::SymmetricNorm norm(l.rows);
    norm.include(l, {0, l.tile_cols()}, equilibrates ? nullptr : "the matrix");
    pivots_ = std::make_shared<detail::LdlPivots<T>>(options.pivoting == Pivoting::none
                                                         ? factor_ldl_without_pivoting(options.symmetry, l)
                                                         : factor_ldl(options.symmetry, l));
    require_finite_pivots(pivots_->d);
    norm_ = norm.value();
  };
  collective(
      packed_.context(), "ldl",
      {same(packed_), options.triangle.named(), options.symmetry.named(), options.pivoting, options.scaling},
      factorize);
}

template <Scalar T>
void Ldl<T>::solve(Matrix<T>& b) const {
  collective(packed_.context(), "Ldl::solve", {same(packed_), same(b)}, [&] {
    const TileView<T> l = lower_view(packed_, options_);
    solve_in_place(l, view(b), [&](const TileView<T>& x) {
      detail::require_no_zero_pivot(zero_pivot());
      scale_by_powers(exponents_, x, {});
      solve_ldl(options_.symmetry, l, *pivots_, x);
      scale_by_powers(exponents_, x, {});
    });
  });
}

template <Scalar T>
Matrix<T> Ldl<T>::inverse() const {
  Matrix<T> result(packed_.context(), packed_.rows(), packed_.cols(), packed_.tile());
  collective(packed_.context(), "Ldl::inverse", {}, [&] { set_to_identity(view(result)); });
  solve(result);
  return result;
}

template <Scalar T>
double Ldl<T>::rcond() const {
  double estimate = 0;
  collective(packed_.context(), "Ldl::rcond", {same(packed_)}, [&] {
    if (zero_pivot()) return;
    const TileView<T> l = lower_view(packed_, options_);
    estimate = detail::estimate_rcond<T>(l, norm_, [&](Op op, const TileView<T>& x) {
      // The adjoint of a symmetric matrix is its conjugate.
      const bool conjugates = is_complex<T> && op == Op::adjoint && options_.symmetry == Symmetry::symmetric;
      if (conjugates) copy(conjugate(x), x);
      solve_ldl(options_.symmetry, l, *pivots_, x);
      if (conjugates) copy(conjugate(x), x);
    });
  });
  return estimate;
}

template <Scalar T>
double Ldl<T>::growth() const {
  std::vector<double> sums;
  std::vector<double> largest;
  collective(packed_.context(), "Ldl::growth", {same(packed_)}, [&] {
    detail::Survey columns = survey_magnitudes(lower_view(packed_, options_), Band::strictly_lower());
    sums = columns.sums();
    largest = columns.largest();
  });
  double growth = 0;
  const auto include = [&](std::size_t i, detail::Number<T> entry, std::size_t j) {
    if (norm_ > 0)
      growth = std::max(growth, magnitude(entry) / norm_ * (1 + sums[i]) * std::max(1.0, largest[j]));
  };
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const PivotColumn<T>& pivot = pivots_->d[k];
    include(k, pivot.diagonal, k);
    if (!pivot.starts_pair()) continue;
    include(k + 1, pivot.below, k);
    include(k, pivot.below, k + 1);
  }
  return growth;
}

template <Scalar T>
Matrix<T> Ldl<T>::lower() const {
  return extract_triangle(packed_.context(), lower_view(packed_, options_), Triangle::lower, Diagonal::unit);
}

template <Scalar T>
Matrix<T> Ldl<T>::block_diagonal() const {
  Matrix<T> result(packed_.context(), packed_.rows(), packed_.cols(), packed_.tile());
  std::vector<Entry<T>> entries;
  Index k = 0;
  for (const PivotColumn<T>& pivot : pivots_->d) {
    entries.push_back({k, k, scalar_of<T>(pivot.diagonal)});
    if (pivot.starts_pair()) {
      entries.push_back({k + 1, k, scalar_of<T>(pivot.below)});
      entries.push_back({k, k + 1, scalar_of<T>(detail::mirrored_entry(options_.symmetry, pivot.below))});
    }
    ++k;
  }
  result.add(entries);
  return result;
}

template <Scalar T>
LogDet<T> Ldl<T>::log_det() const {
  detail::require_not_moved_from(packed_);
  detail::Product product;
  for_each_block(pivots_->d, [&](Index /*k*/, const PivotColumn<T>& pivot) {
    if (!pivot.starts_pair()) return product.multiply_by(scalar_of<T>(pivot.diagonal));
    const detail::ScaledPair<T> pair(options_.symmetry, &pivot);
    for (const auto factor : {pair.below, pair.above, pair.determinant()})
      product.multiply_by(scalar_of<T>(factor));
  });
  product.divide_by_powers_of_two(exponents_);
  product.divide_by_powers_of_two(exponents_);
  LogDet<T> det = product.as_log_det<T>();
  if (options_.symmetry == Symmetry::hermitian && det.sign != T{0})
    det.sign = std::real(det.sign) > 0 ? 1 : -1;
  return det;
}

template <Scalar T>
std::optional<Inertia> Ldl<T>::inertia() const {
  detail::require_not_moved_from(packed_);
  if (is_complex<T> && options_.symmetry == Symmetry::symmetric) return std::nullopt;
  Inertia counts;
  // A block of order 2 is chosen for its small diagonal, so it has one eigenvalue of each sign.
  for_each_block(pivots_->d, [&](Index /*k*/, const PivotColumn<T>& pivot) {
    const Real<T> diagonal = std::real(scalar_of<T>(pivot.diagonal));
    if (pivot.starts_pair() || diagonal > 0) ++counts.positive;
    if (pivot.starts_pair() || diagonal < 0) ++counts.negative;
  });
  counts.zero = std::ssize(pivots_->d) - counts.positive - counts.negative;
  return counts;
}

template <Scalar T>
std::vector<Index> Ldl<T>::permutation() const {
  detail::require_not_moved_from(packed_);
  return pivots_->order;
}

template <Scalar T>
std::optional<Index> Ldl<T>::zero_pivot() const {
  detail::require_not_moved_from(packed_);
  std::optional<Index> first;
  for_each_block(pivots_->d, [&](Index k, const PivotColumn<T>& pivot) {
    if (!first && !pivot.starts_pair() && magnitude(pivot.diagonal) == 0) first = k + 1;
  });
  return first;
}

TESSERA_INSTANTIATE_CLASS(Ldl);

}  // namespace tessera

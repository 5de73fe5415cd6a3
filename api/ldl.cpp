#include "tessera/ldl.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/ldl/ldl.hpp"
#include "algorithms/norms/norms.hpp"
#include "api/factors.hpp"
#include "api/symmetry_check.hpp"
#include "codelets/entrywise/add.hpp"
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
    detail::Exponents exponents;
    if (equilibrates) {
      require_finite(l, "the matrix", Band::lower());
      exponents = symmetric_exponents(l);
      scale_by_powers(exponents, l, exponents, Band::lower());
    }
    detail::SymmetricNorm norm(l.rows);
    norm.include(l, {0, l.tile_cols()}, equilibrates ? nullptr : "the matrix");
    pivots_ = std::make_shared<detail::LdlPivots<T>>(options.pivoting == Pivoting::none
                                                         ? factor_ldl_without_pivoting(options.symmetry, l)
                                                         : factor_ldl(options.symmetry, l));
    require_finite_pivots(pivots_->d);
    solver_ = solver_with(ldl_factors<T>(options.symmetry, l, pivots_), {exponents, exponents}, norm.value());
  };
  collective(
      packed_.context(), "ldl",
      {same(packed_), options.triangle.named(), options.symmetry.named(), options.pivoting, options.scaling},
      factorize);
}

template <Scalar T>
void Ldl<T>::solve(Matrix<T>& b) const {
  detail::solve_with_factors("Ldl::solve", packed_, solver_.get(), Op::none, b, safeguards_);
}

template <Scalar T>
Matrix<T> Ldl<T>::inverse() const {
  return detail::inverse_from_factors("Ldl::inverse", packed_, solver_.get(), safeguards_);
}

template <Scalar T>
double Ldl<T>::rcond() const {
  return detail::ask_factors("Ldl::rcond", packed_, [&] { return solver_->rcond(); });
}

template <Scalar T>
double Ldl<T>::growth() const {
  return detail::ask_factors("Ldl::growth", packed_, [&] { return solver_->growth(); });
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
  return solver_->log_det();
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
  return solver_->factors().zero_pivot;
}

TESSERA_INSTANTIATE_CLASS(Ldl);

}  // namespace tessera

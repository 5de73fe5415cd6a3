#include "tessera/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/cholesky/modify.hpp"
#include "algorithms/norms/norms.hpp"
#include "api/factors.hpp"
#include "api/symmetry_check.hpp"
#include "codelets/lapack/potrf.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::Band;
using detail::collective;
using detail::same;
using detail::TileView;
using detail::view;

namespace {

// A pass of its own for the checks would fetch a matrix that is larger than the GPUs once more.
template <Scalar T>
void factor_checking_slabs(const TileView<T>& l, detail::SymmetryCheck<T>& symmetry,
                           detail::SymmetricNorm& norm, const char* input_name) {
  Index checked = 0;
  try {
    factor_cholesky(l, [&](detail::ColumnRange slab) {
      symmetry.check_until(slab.end, [&] { norm.include(l, slab, input_name); });
      checked = slab.end;
    });
  } catch (const Error& error) {
    // Bad input is the first complaint, wherever it lies.
    if (error.kind() == ErrorKind::not_positive_definite) {
      require_finite(l.from(checked, checked), input_name, Band::lower());
      symmetry.check_all();
    }
    throw;
  }
}

// The safeguards take the norm of |L| |Lᴴ|.
template <Scalar T>
std::shared_ptr<detail::GuardedSolver<T>> solver_without_norm(const detail::Factors<T>& factors,
                                                              const detail::Exponents& exponents) {
  return std::make_shared<detail::GuardedSolver<T>>(
      factors, detail::DiagonalScaling{exponents, exponents}, [factors] {
        return std::exp2(detail::largest_of(
            factors.times_magnitudes(Op::none, detail::LogWeights(factors.diagonal.size()))));
      });
}

// The columns that a factor is changed by, in its tiles and its units.
template <Scalar T>
TileView<T> in_units_of(const TileView<T>& l, const detail::Exponents& exponents, const Matrix<T>& columns,
                        const char* name) {
  require_separate(view(columns), l);
  require_shape(view(columns), l.rows, columns.cols(), name);
  require_finite(view(columns), name);
  const TileView<T> scaled = copy_of(view(columns), l.tile());
  scale_by_powers(exponents, scaled, {});
  return scaled;
}

}  // namespace

template <Scalar T>
Cholesky<T>::Cholesky(Matrix<T> a, std::optional<Triangle> triangle, Scaling scaling)
    : packed_(std::move(a)), triangle_(triangle.value_or(Triangle::lower)) {
  collective(packed_.context(), "cholesky", {same(packed_), triangle, scaling}, [&] {
    require_square(view(packed_), "the matrix");
    const TileView<T> l = as_lower(triangle_, view(packed_));
    detail::SymmetryCheck<T> symmetry(view(packed_), "the matrix", triangle);
    const bool equilibrates = scaling == Scaling::equilibrate;
    detail::Exponents exponents;
    if (equilibrates) {
      symmetry.check_all();
      require_finite(l, "the matrix", Band::lower());
      exponents = diagonal_exponents(l);
      scale_by_powers(exponents, l, exponents, Band::lower());
    }
    detail::SymmetricNorm norm(l.rows);
    factor_checking_slabs(l, symmetry, norm, equilibrates ? nullptr : "the matrix");
    detail::Factors<T> factors = cholesky_factors(l);
    solver_ = solver_with(std::move(factors), {exponents, exponents}, norm.value());
  });
}

template <Scalar T>
Cholesky<T>::Cholesky(Matrix<T> packed, Triangle triangle, double norm)
    : packed_(std::move(packed)), triangle_(triangle), norm_(norm) {
  const detail::Agreed same_norm{detail::Digest().add(norm), "the norm"};
  collective(packed_.context(), "Cholesky::from_factor", {same(packed_), triangle, same_norm}, [&] {
    require_square(view(packed_), "the factor");
    require_finite(view(packed_), "the factor", Band::of(triangle));
    const detail::Factors<T> factors = cholesky_factors(as_lower(triangle, view(packed_)));
    detail::require_no_zero_pivot(factors.zero_pivot);
    // Callers who have no use for `rcond` pass any norm.
    solver_ = solver_without_norm(factors, {});
  });
}

template <Scalar T>
Cholesky<T> Cholesky<T>::from_factor(Matrix<T> packed, Triangle triangle, double norm) {
  return {std::move(packed), triangle, norm};
}

template <Scalar T>
void Cholesky<T>::update(const Matrix<T>& v) {
  modify(v, true);
}

template <Scalar T>
void Cholesky<T>::downdate(const Matrix<T>& v) {
  modify(v, false);
}

template <Scalar T>
void Cholesky<T>::modify(const Matrix<T>& v, bool adds) {
  collective(packed_.context(), adds ? "Cholesky::update" : "Cholesky::downdate", {same(packed_), same(v)},
             [&] {
               const TileView<T> l = as_lower(triangle_, view(packed_));
               const detail::Exponents exponents = solver_->scaling().rows;
               const TileView<T> columns = in_units_of(l, exponents, v, "V");
               if (columns.is_empty()) return;
               require_memory(l.graph(), l.store->shape().bytes_on_a_rank(l.graph().machine().grid),
                              "a copy of the factor");
               const TileView<T> changed =
                   modified_factor(adds ? detail::Change::update : detail::Change::downdate, l, columns);
               if (!adds) cholesky_factors(changed);
               require_in_range(changed, "the factor", Band::lower());
               copy(changed, l, Band::lower());
               solver_ = solver_without_norm(cholesky_factors(l), exponents);
               is_modified_ = true;
             });
}

template <Scalar T>
void Cholesky<T>::extend(const Matrix<T>& b, const Matrix<T>& c, std::optional<Triangle> triangle) {
  collective(packed_.context(), "Cholesky::extend", {same(packed_), same(b), same(c), triangle}, [&] {
    const TileView<T> l = as_lower(triangle_, view(packed_));
    const auto [n, k] = std::pair(l.rows, b.cols());
    detail::Exponents exponents = solver_->scaling().rows;
    const TileView<T> border = in_units_of(l, exponents, b, "B");
    require_same_context(view(c), l);
    require_shape(view(c), k, k, "C");
    require_finite(view(c), "C", Band::of(triangle.value_or(Triangle::lower)));
    detail::SymmetryCheck<T>(view(c), "C", triangle).check_all();
    const TileView<T> corner = copy_of(as_lower(triangle.value_or(Triangle::lower), view(c)), l.tile());
    if (!exponents.empty()) {
      const detail::Exponents own = diagonal_exponents(corner);
      scale_by_powers({}, border, own);
      scale_by_powers(own, corner, own, Band::lower());
      exponents.insert(exponents.end(), own.begin(), own.end());
    }
    try {
      factor_border(l, border, corner);
      cholesky_factors(corner);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_positive_definite) throw;
      throw detail::not_positive_definite(n + error.index().value_or(1));
    }

    Matrix<T> larger(packed_.context(), n + k, n + k, l.tile());
    const TileView<T> extended = as_lower(triangle_, view(larger));
    copy(l, part(extended, 0, 0, n, n));
    copy(adjoint(border), part(extended, n, 0, k, n));
    copy(corner, part(extended, n, n, k, k), Band::lower());
    solver_ = solver_without_norm(cholesky_factors(extended), exponents);
    packed_ = std::move(larger);
    is_modified_ = true;
  });
}

template <Scalar T>
void Cholesky<T>::solve(Matrix<T>& b) const {
  detail::solve_with_factors("Cholesky::solve", packed_, solver_.get(), Op::none, b, safeguards_);
}

template <Scalar T>
Matrix<T> Cholesky<T>::inverse() const {
  return detail::inverse_from_factors("Cholesky::inverse", packed_, solver_.get(), safeguards_);
}

template <Scalar T>
LogDet<T> Cholesky<T>::log_det() const {
  detail::require_not_moved_from(packed_);
  return solver_->log_det();
}

template <Scalar T>
double Cholesky<T>::rcond() const {
  return detail::ask_factors("Cholesky::rcond", packed_, [&] {
    if (!is_modified_) return norm_ ? solver_->unscaled_rcond(*norm_) : solver_->rcond();
    const detail::Factors<T>& factors = solver_->factors();
    return estimate_rcond(factors.packed, norm_from_cholesky(factors.packed), factors.solve);
  });
}

template <Scalar T>
Matrix<T> Cholesky<T>::lower() const {
  return extract_triangle(packed_.context(), as_lower(triangle_, view(packed_)), Triangle::lower);
}

template <Scalar T>
Matrix<T> Cholesky<T>::upper() const {
  return extract_triangle(packed_.context(), adjoint(as_lower(triangle_, view(packed_))), Triangle::upper);
}

TESSERA_INSTANTIATE_CLASS(Cholesky);

}  // namespace tessera

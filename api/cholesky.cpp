#include "tessera/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/norms/norms.hpp"
#include "api/factors.hpp"
#include "api/symmetry_check.hpp"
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
    // Callers who have no use for `rcond` pass any norm, so the safeguards take that of |L| |Lᴴ|.
    solver_ = std::make_shared<detail::GuardedSolver<T>>(factors, detail::DiagonalScaling{}, [factors] {
      return std::exp2(
          std::ranges::max(factors.times_magnitudes(Op::none, detail::LogWeights(factors.diagonal.size()))));
    });
  });
}

template <Scalar T>
Cholesky<T> Cholesky<T>::from_factor(Matrix<T> packed, Triangle triangle, double norm) {
  return {std::move(packed), triangle, norm};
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
  return detail::ask_factors("Cholesky::rcond", packed_,
                             [&] { return norm_ ? solver_->unscaled_rcond(*norm_) : solver_->rcond(); });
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

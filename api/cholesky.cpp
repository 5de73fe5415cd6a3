#include "tessera/cholesky.hpp"

#include "algorithms/cholesky.hpp"
#include "algorithms/condition.hpp"
#include "algorithms/host.hpp"
#include "algorithms/norms.hpp"
#include "algorithms/product.hpp"
#include "algorithms/scaling.hpp"
#include "api/factors.hpp"
#include "api/symmetry_check.hpp"
#include "codelets/potrf.hpp"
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
    if (equilibrates) {
      symmetry.check_all();
      require_finite(l, "the matrix", Band::lower());
      exponents_ = diagonal_exponents(l);
      scale_by_powers(exponents_, l, exponents_, Band::lower());
    }
    detail::SymmetricNorm norm(l.rows);
    factor_checking_slabs(l, symmetry, norm, equilibrates ? nullptr : "the matrix");
    diagonal_ = load_diagonal(l);
    // An indefinite matrix can overflow into a NaN, which not every potrf takes for a failure.
    if (const auto minor = detail::first_non_finite(diagonal_)) throw detail::not_positive_definite(*minor);
    norm_ = norm.value();
  });
}

template <Scalar T>
Cholesky<T>::Cholesky(Matrix<T> packed, Triangle triangle, double norm)
    : packed_(std::move(packed)), triangle_(triangle), norm_(norm) {
  collective(packed_.context(), "Cholesky::from_factor",
             {same(packed_), triangle, {detail::Digest().add(norm), "the norm"}}, [&] {
               require_square(view(packed_), "the factor");
               require_finite(view(packed_), "the factor", Band::of(triangle));
               diagonal_ = load_diagonal(view(packed_));
               detail::require_no_zero_pivot(detail::first_zero(diagonal_));
             });
}

template <Scalar T>
Cholesky<T> Cholesky<T>::from_factor(Matrix<T> packed, Triangle triangle, double norm) {
  return {std::move(packed), triangle, norm};
}

template <Scalar T>
void Cholesky<T>::solve(Matrix<T>& b) const {
  collective(packed_.context(), "Cholesky::solve", {same(packed_), same(b)}, [&] {
    const TileView<T> l = as_lower(triangle_, view(packed_));
    solve_in_place(l, view(b), [&](const TileView<T>& x) {
      scale_by_powers(exponents_, x, {});
      solve_cholesky(l, x);
      scale_by_powers(exponents_, x, {});
    });
  });
}

template <Scalar T>
Matrix<T> Cholesky<T>::inverse() const {
  Matrix<T> result(packed_.context(), packed_.rows(), packed_.cols(), packed_.tile());
  collective(packed_.context(), "Cholesky::inverse", {same(packed_)}, [&] {
    invert_cholesky(as_lower(triangle_, view(packed_)), view(result));
    scale_by_powers(exponents_, view(result), exponents_);
    require_in_range(view(result), "the inverse");
  });
  return result;
}

template <Scalar T>
LogDet<T> Cholesky<T>::log_det() const {
  detail::require_not_moved_from(packed_);
  detail::Product root;
  for (const T entry : diagonal_) root.multiply_by(entry);
  root.divide_by_powers_of_two(exponents_);
  return {T{1}, 2 * root.as_log_det<T>().log_abs};
}

template <Scalar T>
double Cholesky<T>::rcond() const {
  double estimate = 0;
  collective(packed_.context(), "Cholesky::rcond", {same(packed_)}, [&] {
    const TileView<T> l = as_lower(triangle_, view(packed_));
    estimate =
        detail::estimate_rcond<T>(l, norm_, [&](Op /*op*/, const TileView<T>& x) { solve_cholesky(l, x); });
  });
  return estimate;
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

#include "tessera/polar.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "algorithms/blas/multiply.hpp"
#include "algorithms/eigen/normalize.hpp"
#include "algorithms/svd/polar.hpp"
#include "api/factors.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::Band;
using detail::collective;
using detail::same;
using detail::TileView;
using detail::view;

namespace {

template <Scalar T>
void decompose_polar(const TileView<T>& a, double perturbation, bool with_h, Polar<T>& result) {
  const int exponent = normalize(a, Band::all(), "the matrix");
  const auto [q, r] = triangular_form(a);
  const TileView<T> u = view(result.u);
  const detail::PolarReport report = orthonormal_factor(r, perturbation, square(u));
  result.norm = std::ldexp(report.norm, exponent);
  result.rcond = report.rcond;
  result.perturbation = report.perturbation;
  result.iterations = report.iterations;
  if (with_h) {
    const TileView<T> h = view(result.h);
    hermitian_factor(r, square(u), h);
    detail::multiply(-1, square(u), h, 1, r);
    result.residual = report.norm == 0 ? 0 : detail::norm(Norm::frobenius, r) / report.norm;
    scale_by_power(exponent, h);
    require_in_range(h, "an entry of H");
  }
  apply_q(Side::left, Op::none, q, u, detail::Sums::in_runs);
}

}  // namespace

template <Scalar T>
Polar<T> polar(Matrix<T> a, const PolarOptions& options) {
  const Index m = a.rows();
  const Index n = a.cols();
  const double perturbation = options.perturbation.value_or(std::numeric_limits<Real<T>>::epsilon());
  detail::agree(a.context(), "polar",
                {same(a),
                 options.with_h,
                 options.upper_triangular,
                 {detail::Digest().add(perturbation), "the perturbation"}});
  detail::require(m >= n, fmt::format("the matrix is {} x {}, but must not be wider than tall", m, n));
  detail::require(perturbation >= 0 && perturbation <= 1,
                  fmt::format("the perturbation is {}, but must be from 0 to 1", perturbation));

  const Index order_of_h = options.with_h ? n : 0;
  Polar<T> result{{a.context(), m, n, a.tile()}, {a.context(), order_of_h, order_of_h, a.tile()}};
  collective(a.context(), "polar", {}, [&] {
    if (options.upper_triangular) assign(0, view(a), Band::strictly_lower());
    decompose_polar(view(a), perturbation, options.with_h, result);
  });
  return result;
}
TESSERA_INSTANTIATE(polar);

}  // namespace tessera

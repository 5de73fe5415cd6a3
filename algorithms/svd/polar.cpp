#include "algorithms/svd/polar.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/eigen/perturb.hpp"
#include "algorithms/norms/norms.hpp"
#include "algorithms/svd/extreme_values.hpp"
#include "algorithms/svd/qdwh.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// For an R whose singular values lie between the bounds.
template <Scalar T>
int iterate_from(const TileView<T>& r, double least, double most, const TileView<T>& u) {
  add(static_cast<Real<T>>(1 / most), r, 0, u);
  return iterate_qdwh(u, least / most);
}

// Without pivoting, a QR step can magnify rounding errors by rcond^(−2/3), and does where the leading columns
// are nearly dependent. That is tolerable up to n.
bool needs_mixing(double rcond, Index n) {
  return rcond < std::pow(std::max(static_cast<double>(n), 16.0), -1.5);
}

// Rounding can swallow the noise and leave an exact 0 on S's diagonal, which no iteration would move. A shift
// below the rounding errors of S then takes the noise's place. Returns a bound on the smallest singular
// value.
template <Scalar T>
double shift_if_singular(const TileView<T>& s, double most) {
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const double least = smallest_singular_value(s).bound;
  if (least > epsilon * epsilon * most) return least;
  const TileView<T> identity = blank_matrix<T>(s.graph(), s.rows, s.cols, s.tile());
  set_to_identity(identity);
  // Unlike what rounding has left on the diagonal, it is no small multiple of a power of two.
  const double shift = epsilon * most / std::numbers::pi / static_cast<double>(s.cols);
  add(static_cast<Real<T>>(shift), identity, 1, s, Band::diagonal());
  return smallest_singular_value(s).bound;
}

// A random orthogonal W does what pivoting would, with products alone. If R W + E = Q S, and S has the polar
// factor X, then U = Q X Wᴴ.
template <Scalar T>
int iterate_mixed(const TileView<T>& r, double noise_norm, double most, const TileView<T>& u) {
  const Index n = r.cols;
  const Reflectors<T> w = factor_qr(random_matrix<T>(r.graph(), n, n, r.tile()));
  const TileView<T> mixed = blank_matrix<T>(r.graph(), n, n, r.tile());
  copy(r, mixed);
  apply_q(Side::right, Op::none, w, mixed);
  if (noise_norm > 0)
    perturb({.amplitude = std::numbers::sqrt3 * noise_norm / static_cast<double>(n), .seed = 2}, mixed);
  const auto [q, s] = triangular_form(mixed);
  const int iterations = iterate_from(s, shift_if_singular(s, most), most + 2 * noise_norm, u);
  apply_q(Side::left, Op::none, q, u);
  apply_q(Side::right, Op::adjoint, w, u);
  return iterations;
}

}  // namespace

template <Scalar T>
TriangularForm<T> triangular_form(const TileView<T>& a) {
  const bool triangular = largest_of(measure_magnitudes(a, Band::strictly_lower()).largest()) == 0;
  const TriangularForm<T> form{triangular ? Reflectors<T>{a, {}} : factor_qr(a),
                               blank_matrix<T>(a.graph(), a.cols, a.cols, a.tile())};
  copy(square(a), form.r, Band::upper());
  return form;
}
TESSERA_INSTANTIATE(triangular_form);

template <Scalar T>
PolarReport orthonormal_factor(const TileView<T>& r, double perturbation, const TileView<T>& u) {
  // The stacked matrix and its Q, both twice R's size, and the two matrices of a mixed start.
  constexpr double workspace = 6;
  require_memory(r.graph(), workspace * r.store->shape().bytes_on_a_rank(r.graph().machine().grid),
                 "the polar decomposition");
  PolarReport report{.norm = norm(Norm::frobenius, r), .rcond = r.is_empty() ? 1.0 : 0.0};
  if (report.norm == 0) {
    set_to_identity(u);
    return report;
  }
  const ExtremeValue largest = largest_singular_value(r);
  const ExtremeValue smallest = smallest_singular_value(r);
  const double most = std::min(largest.bound, report.norm);
  report.rcond = std::min(smallest.estimate / largest.estimate, 1.0);
  const bool singular = report.rcond < std::numeric_limits<Real<T>>::epsilon();
  if (singular) report.perturbation = perturbation;
  report.iterations = singular || needs_mixing(report.rcond, r.cols)
                          ? iterate_mixed(r, report.perturbation * report.norm, most, u)
                          : iterate_from(r, smallest.bound, most, u);
  return report;
}
TESSERA_INSTANTIATE(orthonormal_factor);

template <Scalar T>
void hermitian_factor(const TileView<T>& r, const TileView<T>& u, const TileView<T>& h) {
  const TileView<T> half = blank_matrix<T>(r.graph(), r.rows, r.cols, r.tile());
  multiply(0.5F, adjoint(u), r, 0, half);
  copy(half, h);
  add(1, adjoint(half), 1, h);
}
TESSERA_INSTANTIATE(hermitian_factor);

}  // namespace tessera::detail

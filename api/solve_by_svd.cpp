#include <algorithm>
#include <cmath>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/eigen/normalize.hpp"
#include "algorithms/eigen/phases.hpp"
#include "algorithms/qr/least_squares.hpp"
#include "algorithms/solve/range.hpp"
#include "api/call.hpp"
#include "tessera/solve.hpp"
#include "tessera/svd.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {
namespace detail {
namespace {

// The first-order bound of least squares, 2 κ / cos θ + κ² tan θ times the perturbation, where θ is the angle
// between a column of B and its fit. Here κ goes by the gap to the values that were dropped.
template <Scalar T>
double bound_of_fit(const SvdSolve& result, double perturbation, const TileView<T>& b,
                    const TileView<T>& fitted) {
  const std::vector<double>& values = result.singular_values;
  const auto rank = static_cast<std::size_t>(result.rank);
  const double kappa = values.front() / (values[rank - 1] - (rank < values.size() ? values[rank] : 0));
  const std::vector<double> wholes = norms_of_columns(Norm::frobenius, b);
  double bound = 0;
  for (std::size_t j = 0; const double fit : norms_of_columns(Norm::frobenius, fitted)) {
    const double whole = wholes[j++];
    if (whole == 0) continue;
    const double secant = std::max(whole / fit, 1.0);
    bound = std::max(bound, perturbation * kappa * (2 * secant + kappa * std::sqrt(secant * secant - 1)));
  }
  return bound;
}

// X = V Σ⁺ Uᴴ B. It works on an A and on columns of B that are scaled to about 1.
template <Scalar T>
SvdSolve least_norm_solution(Matrix<T> a, double cutoff, const TileView<T>& b, const TileView<T>& x) {
  const int exponent = normalize(view(a), Band::all(), "the matrix");
  const Svd<T> factors = svd(std::move(a));
  SvdSolve result{{Method::svd, 0}, 0, {factors.values.begin(), factors.values.end()}};
  std::vector<T> inverses;
  for (const double value : result.singular_values) {
    if (value > cutoff * result.singular_values.front()) inverses.push_back(static_cast<Real<T>>(1 / value));
  }
  result.rank = std::ssize(inverses);
  if (inverses.empty()) return result;

  const Exponents shifts = column_exponents(b, {});
  const TileView<T> scaled = copy_of(b, factors.u.tile());
  const TileView<T> y = blank_matrix<T>(b.graph(), result.rank, b.cols, scaled.tile());
  const TileView<T> solution = blank_matrix<T>(b.graph(), x.rows, b.cols, scaled.tile());
  scale_by_powers({}, scaled, shifts);
  multiply(1, adjoint(part(view(factors.u), 0, 0, b.rows, result.rank)), scaled, 0, y);
  const double perturbation = rounding_distance<T>(std::max(b.rows, x.rows));
  result.rcond = result.singular_values[inverses.size() - 1] / result.singular_values.front();
  result.error_bound = std::sqrt(static_cast<double>(x.rows)) * bound_of_fit(result, perturbation, scaled, y);
  scale_columns(inverses, transpose(y));
  multiply(1, part(view(factors.v), 0, 0, x.rows, result.rank), y, 0, solution);
  result.error_bound +=
      unscale_solution(Exponents(static_cast<std::size_t>(x.rows), -exponent), solution, shifts);
  copy(solution, x);
  for (double& value : result.singular_values) value = std::ldexp(value, exponent);
  return result;
}

}  // namespace
}  // namespace detail

template <Scalar T>
SvdSolve solve_by_svd(const Matrix<T>& a, Matrix<T>& b, std::optional<double> cutoff) {
  using detail::same;
  using detail::view;
  SvdSolve result;
  const detail::Agreed same_cutoff{detail::Digest().add(cutoff.value_or(-1)), "the cutoff"};
  detail::collective(a.context(), "solve_by_svd", {same(a), same(b), same_cutoff}, [&] {
    require_separate(view(a), view(b));
    require_shape(view(b), a.rows(), b.cols(), "the right-hand side");
    const double least = cutoff.value_or(detail::rounding_distance<T>(std::max(a.rows(), a.cols())));
    detail::require(least >= 0 && least < 1, "the cutoff must be at least 0, and below 1");
    require_finite(view(b), "the right-hand side");
    Matrix<T> x(a.context(), a.cols(), b.cols(), b.tile());
    result = detail::least_norm_solution(a.clone(), least, view(b), view(x));
    view(x).graph().wait();
    b = std::move(x);
  });
  return result;
}
TESSERA_INSTANTIATE(solve_by_svd);

}  // namespace tessera

#include "algorithms/condition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "algorithms/host.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
double sum_of_magnitudes(const std::vector<T>& x) {
  double sum = 0;
  for (const T value : x) sum += std::abs(value);
  return std::isnan(sum) ? std::numeric_limits<double>::infinity() : sum;
}

template <Scalar T>
std::vector<T> signs_of(std::vector<T> x) {
  for (T& value : x) value = value == T{0} ? T{1} : value / std::abs(value);
  return x;
}

// A probe that catches the matrices on which the climb stops early.
template <Scalar T>
std::vector<T> alternating_ramp(std::size_t n) {
  std::vector<T> x(n);
  for (std::size_t i = 0; i < n; ++i) {
    x[i] =
        static_cast<Real<T>>((i % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(i) / static_cast<double>(n)));
  }
  return x;
}

// Climbs from column to column of M along the gradient of ‖M x‖₁, given only products with M and Mᴴ.
template <Scalar T, class Apply>
double estimate_one_norm(std::size_t n, const Apply& apply) {
  std::vector<T> y = apply(Op::none, std::vector<T>(n, T{1}));
  double estimate = sum_of_magnitudes(y) / static_cast<double>(n);
  std::size_t column = n;
  for (int step = 0; step < 4 && std::isfinite(estimate); ++step) {
    const std::vector<T> gradient = apply(Op::adjoint, signs_of(y));
    const auto steepest = std::ranges::max_element(gradient, {}, [](T value) { return std::abs(value); });
    if (column < n && std::abs(gradient[column]) >= std::abs(*steepest)) break;
    column = static_cast<std::size_t>(steepest - gradient.begin());
    std::vector<T> unit(n);
    unit[column] = 1;
    y = apply(Op::none, std::move(unit));
    if (sum_of_magnitudes(y) <= estimate) break;
    estimate = sum_of_magnitudes(y);
  }
  const std::vector<T> ramp = alternating_ramp<T>(n);
  return std::max(estimate, sum_of_magnitudes(apply(Op::none, ramp)) / sum_of_magnitudes(ramp));
}

}  // namespace

template <Scalar T>
double estimate_rcond(const TileView<T>& factors, double norm, const ApplyInverse<T>& apply_inverse) {
  const Index n = factors.rows;
  if (n == 0) return 1;
  if (norm == 0 || !std::isfinite(norm)) return 0;
  // Probes of this size keep the solves in range, however large or small the matrix is.
  const auto unit = static_cast<Real<T>>(std::sqrt(norm));
  const TileView<T> column = blank_matrix<T>(factors.graph(), n, 1, factors.tile());
  const double scaled_inverse_norm =
      estimate_one_norm<T>(static_cast<std::size_t>(n), [&](Op op, std::vector<T> x) {
        for (T& value : x) value *= unit;
        store(column_major(x.data(), n, 1), column);
        apply_inverse(op, column);
        load(column, column_major(x.data(), n, 1));
        return x;
      });
  return std::min(1.0, unit / norm / scaled_inverse_norm);
}
TESSERA_INSTANTIATE(estimate_rcond);

}  // namespace tessera::detail

#include "algorithms/norms/condition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "algorithms/distributed/host.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
double sum_of_magnitudes(std::span<const T> x) {
  double sum = 0;
  for (const T value : x) sum += std::abs(value);
  return std::isnan(sum) ? std::numeric_limits<double>::infinity() : sum;
}

template <Scalar T>
std::vector<T> signs_of(std::vector<T> x) {
  for (T& value : x) {
    if constexpr (is_complex<T>) {
      value = value == T{0} ? T{1} : value / std::abs(value);
    } else {
      value = value < 0 ? T{-1} : T{1};
    }
  }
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
  // The probe rides with the first product, as a second column.
  const std::vector<T> ramp = alternating_ramp<T>(n);
  std::vector<T> y(n, T{1});
  y.insert(y.end(), ramp.begin(), ramp.end());
  y = apply(Op::none, std::move(y));
  const double by_ramp = sum_of_magnitudes<T>(std::span(y).last(n)) / sum_of_magnitudes<T>(ramp);
  y.resize(n);
  double estimate = sum_of_magnitudes<T>(y) / static_cast<double>(n);
  std::size_t column = n;
  for (int step = 0; step < 4 && std::isfinite(estimate); ++step) {
    const std::vector<T> gradient = apply(Op::adjoint, signs_of(std::move(y)));
    const auto steepest = std::ranges::max_element(gradient, {}, [](T value) { return std::abs(value); });
    if (column < n && std::abs(gradient[column]) >= std::abs(*steepest)) break;
    column = static_cast<std::size_t>(steepest - gradient.begin());
    std::vector<T> unit(n);
    unit[column] = 1;
    y = apply(Op::none, std::move(unit));
    const double sum = sum_of_magnitudes<T>(y);
    if (sum <= estimate) break;
    estimate = sum;
  }
  return std::max(estimate, by_ramp);
}

// Relative to the largest weight, so that they fit any precision.
template <Scalar T>
class RelativeWeights {
 public:
  explicit RelativeWeights(const std::vector<double>& weights)
      : largest_(weights.empty() ? 1 : std::ranges::max(weights)) {
    for (const double weight : weights) ratios_.push_back(static_cast<Real<T>>(weight / largest_));
  }

  [[nodiscard]] double largest() const { return largest_; }

  void apply(std::vector<T>& columns) const {
    if (ratios_.size() < 2) return;
    for (std::size_t first = 0; first < columns.size(); first += ratios_.size()) {
      for (std::size_t i = 0; i < ratios_.size(); ++i) columns[first + i] *= ratios_[i];
    }
  }

 private:
  double largest_;
  std::vector<Real<T>> ratios_;
};

}  // namespace

template <Scalar T>
double estimate_norm(const TileView<T>& like, const std::vector<double>& left, const Operator<T>& apply,
                     const std::vector<double>& right, double unit) {
  const Index n = like.rows;
  const RelativeWeights<T> of_left(left);
  const RelativeWeights<T> of_right(right);
  if (n == 0 || of_left.largest() == 0 || of_right.largest() == 0) return 0;
  const TileView<T> two_columns = blank_matrix<T>(like.graph(), n, 2, like.tile());
  const auto weighted = [&](Op op, std::vector<T> x) {
    (op == Op::none ? of_right : of_left).apply(x);
    for (T& value : x) value *= static_cast<Real<T>>(unit);
    const HostArray<T> values = column_major(x.data(), n, std::ssize(x) / n);
    const TileView<T> columns = part(two_columns, 0, 0, n, values.cols);
    store(values, columns);
    apply(op, columns);
    load(columns, values);
    (op == Op::none ? of_left : of_right).apply(x);
    return x;
  };
  return estimate_one_norm<T>(static_cast<std::size_t>(n), weighted) *
         (of_left.largest() * of_right.largest() / unit);
}
TESSERA_INSTANTIATE(estimate_norm);

template <Scalar T>
double estimate_rcond(const TileView<T>& like, double norm, const Operator<T>& solve) {
  if (like.rows == 0) return 1;
  if (norm == 0 || !std::isfinite(norm)) return 0;
  // Vectors of this size keep the solves in range, however large or small the matrix is.
  return std::min(1.0, 1 / estimate_norm<T>(like, {norm}, solve, {}, std::sqrt(norm)));
}
TESSERA_INSTANTIATE(estimate_rcond);

}  // namespace tessera::detail

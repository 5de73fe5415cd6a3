#include "algorithms/norms/norms.hpp"

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
double length_in_units(const TileView<T>& a, double unit) {
  const std::vector<double> squares = measure_squares(a, Band::all(), unit).sums();
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
}

}  // namespace

template <Scalar T>
double norm(Norm kind, const TileView<T>& a, const char* input_name) {
  if (kind == Norm::frobenius) {
    // One pass is enough unless squares have overflowed, or those that vanished could count.
    if (const double length = length_in_units(a, 1); std::isfinite(length) && length > 1e-100) return length;
  }
  ColumnStats magnitudes =
      measure_magnitudes(kind == Norm::infinity ? transpose(a) : a, Band::all(), input_name);
  if (kind == Norm::one || kind == Norm::infinity) return largest_of(magnitudes.sums());
  const double largest = largest_of(magnitudes.largest());
  if (kind == Norm::max || largest == 0) return largest;
  // Relative to the largest, the squares neither overflow nor vanish.
  return largest * length_in_units(a, largest);
}
TESSERA_INSTANTIATE(norm);

template <Scalar T>
std::vector<double> norms_of_columns(Norm kind, const TileView<T>& a, const char* input_name) {
  ColumnStats magnitudes = measure_magnitudes(a, Band::all(), input_name);
  if (kind == Norm::one) return magnitudes.sums();
  std::vector<double> sizes = magnitudes.largest();
  if (kind != Norm::frobenius) return sizes;
  std::ranges::replace(sizes, 0.0, 1.0);
  const std::vector<double> squares = measure_squares(a, Band::all(), 1, sizes).sums();
  for (std::size_t j = 0; j < sizes.size(); ++j) sizes[j] *= std::sqrt(squares[j]);
  return sizes;
}
TESSERA_INSTANTIATE(norms_of_columns);

LogWeights dividing_by(const std::vector<double>& sizes) {
  LogWeights weights;
  for (const double size : sizes)
    weights.push_back(size > 0 ? -std::log2(size) : -std::numeric_limits<double>::infinity());
  return weights;
}

double SymmetricNorm::value() {
  std::vector<double> sums(static_cast<std::size_t>(order_));
  for (auto& [first, stats] : parts_) {
    const std::vector<double> terms = stats.sums();
    std::transform(terms.begin(), terms.end(), sums.begin() + first, sums.begin() + first, std::plus{});
  }
  return largest_of(sums);
}

}  // namespace tessera::detail

#include "algorithms/norms/norms.hpp"

#include <cmath>
#include <functional>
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

double SymmetricNorm::value() {
  std::vector<double> sums(static_cast<std::size_t>(order_));
  for (auto& [first, stats] : parts_) {
    const std::vector<double> terms = stats.sums();
    std::transform(terms.begin(), terms.end(), sums.begin() + first, sums.begin() + first, std::plus{});
  }
  return largest_of(sums);
}

}  // namespace tessera::detail

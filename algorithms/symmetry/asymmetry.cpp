#include "algorithms/symmetry/asymmetry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/distributed/host.hpp"
#include "algorithms/norms/measure_columns.hpp"
#include "algorithms/norms/norms.hpp"
#include "algorithms/norms/scaling.hpp"
#include "algorithms/symmetry/data_rounding.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The parts of the entries beside the diagonal, in a few rows and columns around this one. The diagonal is
// often exact, or shifted later.
template <Scalar T>
std::vector<double> sample_around(const TileView<T>& a, Index line, bool with_upper) {
  const Index width = std::min<Index>(16, a.rows);
  const Index first = std::min(line, a.rows - width);
  std::vector<double> sample;
  std::vector<T> strip(static_cast<std::size_t>(a.rows * width));
  const HostArray<T> entries = column_major(strip.data(), a.rows, width);
  for (const bool rows : {false, true}) {
    load(part(rows ? transpose(a) : a, 0, first, a.rows, width), entries);
    for (Index j = 0; j < width; ++j) {
      for (Index i = 0; i < a.rows; ++i) {
        if (i == first + j || (!with_upper && (i < first + j) != rows)) continue;
        sample.push_back(std::real(entries(i, j)));
        if constexpr (is_complex<T>) sample.push_back(std::imag(entries(i, j)));
      }
    }
  }
  return sample;
}

}  // namespace

template <Scalar T>
std::vector<double> symmetric_scales(const TileView<T>& a) {
  const std::vector<double> below = measure_magnitudes(a, Band::lower()).largest();
  const std::vector<double> beside = measure_magnitudes(transpose(a), Band::strictly_upper()).largest();
  std::vector<double> scales;
  for (std::size_t k = 0; const int exponent : symmetric_exponents(a)) {
    scales.push_back(below[k] == 0 && beside[k] == 0 ? 0 : std::ldexp(1.0, -exponent));
    ++k;
  }
  return scales;
}
TESSERA_INSTANTIATE(symmetric_scales);

template <Scalar T>
std::optional<Position> first_asymmetry(const TileView<T>& a, Symmetry symmetry,
                                        const std::vector<double>& scales, Band band) {
  const TileView<T> mirrored = as_lower(Triangle::upper, a, symmetry);
  const SharedArray shared(scales);
  const double largest = largest_of(scales);
  const auto first_beyond = [&](Rounding rounding) {
    rounding.absolute = rounding.relative / 16 * largest * largest;
    const auto measure = [=](auto& worker, Input<T> block, Input<T> other, Position corner) {
      return Mismatch<T>{block, other, shared.slice(corner.row, block.rows).on(worker),
                         shared.slice(corner.col, block.cols).on(worker), rounding};
    };
    return measure_columns<T>(a, &mirrored, band, measure).first_non_finite();
  };
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const std::optional<Position> suspect = first_beyond(rounding_of({}, epsilon));
  if (!suspect) return std::nullopt;
  const bool with_upper = band.first < 0;
  return first_beyond(rounding_of(sample_around(a, suspect->col, with_upper), epsilon));
}
TESSERA_INSTANTIATE(first_asymmetry);

}  // namespace tessera::detail

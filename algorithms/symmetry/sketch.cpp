#include "algorithms/symmetry/sketch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/norms/measure_columns.hpp"
#include "algorithms/symmetry/data_rounding.hpp"
#include "codelets/entrywise/column_sums.hpp"
#include "codelets/spectral/noise.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Each part has a magnitude from 1 to 2 over its scale, so that no entry is overlooked.
template <Scalar T>
SharedArray<RowWeight<T>> random_weights(const std::vector<double>& scales) {
  std::vector<RowWeight<T>> weights;
  for (Index i = 0; const double scale : scales) {
    const auto draw = [&](Index part) {
      const double x = Noise{.amplitude = 1, .seed = 3}(i, part);
      return (x + std::copysign(1.0, x)) / scale;
    };
    if constexpr (is_complex<T>) {
      weights.push_back({draw(0), draw(1)});
    } else {
      weights.push_back(draw(0));
    }
    ++i;
  }
  return SharedArray(std::move(weights));
}

// For two sums of so many terms, in units of their column's scale.
bool sums_agree(double sum, double other, double largest_term, double terms, double epsilon) {
  // Terms far above the scale would absorb the others. A negative one shows in the sum.
  const double size = std::max(largest_term, std::abs(sum) / terms);
  const double of_entries = epsilon * (roundings_allowed + 4 * std::sqrt(terms) * size);
  const double of_sums = std::numeric_limits<double>::epsilon() * terms * size;
  return size <= 16 && std::abs(sum - other) <= of_entries + of_sums;
}

}  // namespace

template <Scalar T>
TriangleSketch sketch_triangles(const TileView<T>& a, Symmetry symmetry, ColumnRange range,
                                const std::vector<double>& scales, const std::function<void()>& meanwhile) {
  const Index first = a.corner(range.first, range.first).row;
  const SharedArray<RowWeight<T>> weights = random_weights<T>(scales);
  const auto submit = [&](Triangle triangle) {
    const TileView<T> columns =
        as_lower(triangle, a, symmetry).tiles(range.first, a.tile_rows(), range.first, range.end);
    const ColumnSums<T> terms{scales.empty() ? weights : weights.slice(first, columns.rows)};
    return measure_columns<T>(columns, nullptr, Band::strictly_lower(), terms);
  };
  // The lower triangle comes last, since it is the one that should stay on a small GPU.
  ColumnStats upper = submit(Triangle::upper);
  ColumnStats lower = submit(Triangle::lower);
  meanwhile();
  const std::vector<double> above = upper.sums();
  const std::vector<double> below = lower.sums();
  const std::vector<double> largest = lower.largest();

  TriangleSketch sketch{.doubtful_column = {},
                        .upper_is_zero = std::ranges::all_of(above, [](double sum) { return sum == 0; })};
  for (std::size_t j = 0; j < below.size() && !sketch.doubtful_column; ++j) {
    const Index column = first + static_cast<Index>(j);
    bool agrees = below[j] == above[j];
    if (!scales.empty()) {
      const double scale = scales[static_cast<std::size_t>(column)];
      agrees = sums_agree(below[j] / scale, above[j] / scale, largest[j] / scale,
                          static_cast<double>(a.rows - column), std::numeric_limits<Real<T>>::epsilon());
    }
    if (!agrees) sketch.doubtful_column = column;
  }
  return sketch;
}
TESSERA_INSTANTIATE(sketch_triangles);

}  // namespace tessera::detail

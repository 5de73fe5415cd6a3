// Compares the two triangles of a square matrix through their products with one random vector. That reads
// each entry once, where it is.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "algorithms/distributed/slabs.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

struct TriangleSketch {
  // The first column that is not surely its row's mirror image, up to the precision's rounding.
  std::optional<Index> doubtful_column;
  bool upper_is_zero = true;
};

// Of these columns below the diagonal, and the same rows above it. The scales are a guess at
// symmetric_scales: too small a guess leaves doubt. Without scales, any difference does. `meanwhile` is
// called before the wait, and may submit tasks that only read A.
template <Scalar T>
TriangleSketch sketch_triangles(
    const TileView<T>& a, Symmetry symmetry, ColumnRange range, const std::vector<double>& scales,
    const std::function<void()>& meanwhile = [] {});

}  // namespace tessera::detail

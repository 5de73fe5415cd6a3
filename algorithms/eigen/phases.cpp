#include "algorithms/eigen/phases.hpp"

#include <numbers>

#include "algorithms/distributed/host.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "codelets/spectral/columns.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Among entries that tie, rounding would pick the largest, so the first of the nearly largest leads. Ratios
// of an exact eigenvector's entries are algebraic numbers, and none can sit on this transcendental threshold.
constexpr double leading_fraction = 3 / std::numbers::pi;

template <Scalar T>
std::vector<T> leading_entries(const TileView<T>& v) {
  std::vector<double> least = measure_magnitudes(v, Band::all()).largest();
  for (double& magnitude : least) magnitude *= leading_fraction;
  const SharedArray thresholds(std::move(least));

  const TileView<T> found = part(blank_matrix<T>(v.graph(), v.col_tiling().skipped + v.cols, 1, v.tile()),
                                 v.col_tiling().skipped, 0, v.cols, 1);
  v.for_each_tile([&](const Tile<T>& tile, Position corner) {
    find_leading(thresholds.slice(corner.col, tile.cols), tile,
                 found(v.col_tiling().containing(corner.col), 0));
  });
  std::vector<T> entries(static_cast<std::size_t>(v.cols));
  load(found, column_major(entries.data(), v.cols, 1));
  return entries;
}

template <Scalar T>
void apply_scales(std::vector<ColumnScale<T>> list, const TileView<T>& a) {
  const SharedArray scales(std::move(list));
  a.for_each_tile([&](const Tile<T>& tile, Position corner) {
    scale_tile_columns(scales.slice(corner.col, tile.cols), tile);
  });
}

}  // namespace

template <Scalar T>
std::vector<T> normalize_phases(const TileView<T>& v) {
  std::vector<T> factors;
  std::vector<ColumnScale<T>> scales;
  for (const T entry : leading_entries(v)) {
    const Real<T> size = std::abs(entry);
    factors.push_back(size == 0 ? T{1} : T{1} / (entry / size));
    scales.push_back({number(factors.back()), number(entry), number(T{size})});
  }
  apply_scales(std::move(scales), v);
  return factors;
}
TESSERA_INSTANTIATE(normalize_phases);

template <Scalar T>
void scale_columns(const std::vector<T>& factors, const TileView<T>& a) {
  std::vector<ColumnScale<T>> scales;
  scales.reserve(factors.size());
  for (const T factor : factors) scales.push_back({number(factor)});
  apply_scales(std::move(scales), a);
}
TESSERA_INSTANTIATE(scale_columns);

}  // namespace tessera::detail

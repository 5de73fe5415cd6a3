// An eigensolver errs by ε times the largest value. So the pairs near the largest are kept, the vectors of
// the others are cleared of them, and the pencil is solved again in their span, until none is far below.
#pragma once

#include <concepts>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// How far below the largest a value is still kept, which costs it a quarter or a third of its digits.
template <std::floating_point R>
constexpr double tolerated_spread() {
  return std::same_as<R, float> ? 256 : 8192;
}

template <Scalar T>
struct PencilSpectrum {
  std::vector<Real<T>> values;  // ascending
  std::vector<double> scales;   // as for find_clusters
};

// In matrices of A's size.
inline constexpr int small_modes_workspace = 6;

// For A X = L Lᴴ X diag(values), with all of A, and zeros above L. The values are ascending, and the pairs
// are right to rounding in the largest. Values below the floor are no more accurate than it.
template <Scalar T>
PencilSpectrum<T> refine_small_modes(const TileView<T>& a, const TileView<T>& l, std::vector<Real<T>> values,
                                     const TileView<T>& x, double floor);

}  // namespace tessera::detail

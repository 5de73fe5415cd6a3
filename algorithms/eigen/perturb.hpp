#pragma once

#include "codelets/spectral/noise.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// A = A + noise
template <Scalar T>
void perturb(Noise noise, const TileView<T>& a) {
  a.for_each_tile([&](const Tile<T>& tile, Position corner) { add_noise(noise, tile, corner); });
}

template <Scalar T>
TileView<T> random_matrix(Graph& graph, Index rows, Index cols, Index tile) {
  const TileView<T> a = blank_matrix<T>(graph, rows, cols, tile);
  perturb({.amplitude = 1, .seed = 1}, a);
  return a;
}

}  // namespace tessera::detail

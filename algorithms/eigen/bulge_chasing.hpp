// The second stage: from a band to two real diagonals. One rank gathers the band and does this O(n² · width)
// work. The reflectors fill a triangle, and are distributed to all ranks as they come.
#pragma once

#include <cstdint>
#include <vector>

#include "codelets/spectral/chase.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

enum class Keep : std::uint8_t { values, reflectors };

template <Scalar T>
struct ChaseRecord {
  Sweeps sweeps;
  Tile<T> reflectors;
};

// Their product, in this order.
template <Scalar T>
using ChaseReflectors = std::vector<ChaseRecord<T>>;

// band = left · C · rightᴴ, where C has the diagonal d, and e below it. A Hermitian band has only `left`.
template <Scalar T>
struct Chased {
  std::vector<Real<T>> d;
  std::vector<Real<T>> e;
  ChaseReflectors<T> left;
  ChaseReflectors<T> right;
};

// Reads the diagonal of a square view, which is real, and `width` subdiagonals. Waits for d and e.
template <Scalar T>
Chased<T> chase_bulges(Condensed form, const TileView<T>& a, Index width, Keep keep);

// How many sweeps' reflectors are applied as one block.
Index sweeps_in_a_diamond(const Graph& graph);

}  // namespace tessera::detail

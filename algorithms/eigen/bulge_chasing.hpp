// The second stage: from a band to two real diagonals, in O(n² · width) work. The band is cut into ranges of
// columns, through which groups of sweeps follow each other in a pipeline. The reflectors fill a triangle,
// which the ranks share.
#pragma once

#include <cstdint>
#include <vector>

#include "codelets/spectral/chase.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

enum class Keep : std::uint8_t { values, reflectors };

// Records of whole sweeps. Their product, in this order.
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

}  // namespace tessera::detail

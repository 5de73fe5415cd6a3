// Pseudorandom entries that depend on their position alone, and so not on the device, the tiles or the grid.
#pragma once

#include <cstdint>

#include "codelets/entrywise/entries.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Real numbers, uniform between −amplitude and amplitude. Different seeds give unrelated ones.
struct Noise {
  double amplitude;
  std::uint64_t seed;

  // MurmurHash3's finalizer, on the position.
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    std::uint64_t bits = (seed << 60) + (static_cast<std::uint64_t>(j) << 30) + static_cast<std::uint64_t>(i);
    bits = (bits ^ (bits >> 33)) * 0xff51afd7ed558ccd;
    bits = (bits ^ (bits >> 33)) * 0xc4ceb9fe1a85ec53;
    return amplitude * (static_cast<double>(bits >> 11) * 0x1p-52 - 1);
  }
};

template <Scalar T>
struct AddNoise {
  Noise noise;
  Position corner;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    target.set(i, j,
               target(i, j) + from_real<T>(static_cast<Real<T>>(noise(corner.row + i, corner.col + j))));
  }
};

// `corner` is where the tile starts in its matrix.
template <Scalar T>
void add_noise(Noise noise, const Tile<T>& a, Position corner);

}  // namespace tessera::detail

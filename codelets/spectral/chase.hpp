// Bulge chasing in a lower band of width b. Sweep s clears column s below the subdiagonal, and chases the
// fill-in off the end in steps. Step k changes only the b rows from s + 1 + k b on:
//
//          ┌───────┬──────────┐   1. The previous step's right reflector fills in the bulge.
//   b rows │ bulge │ diagonal │   2. A left reflector clears the bulge's first column.
//          └───────┴──────────┘   3. A right reflector acts on the diagonal block.
//
// In a Hermitian band the right reflector is the left one. Otherwise it clears the block's first row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "codelets/number.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// What a GPU's thread block can hold.
template <Scalar T>
inline constexpr int widest_band = sizeof(T) > 8 ? 32 : 64;

enum class Condensed : std::uint8_t { tridiagonal, bidiagonal };

// Consecutive sweeps through a band of this order and width.
struct Sweeps {
  Index order;
  Index width;
  Index first;
  Index count;

  [[nodiscard]] constexpr Index end() const { return first + count; }
  [[nodiscard]] constexpr Index rows(Index sweep) const { return order - 1 - sweep; }
  [[nodiscard]] constexpr Index steps(Index sweep) const { return (rows(sweep) + width - 1) / width; }

  // The rows of a step, which are none beyond the last.
  [[nodiscard]] constexpr Index top(Index sweep, Index step) const { return sweep + 1 + step * width; }
  [[nodiscard]] constexpr Index length(Index sweep, Index step) const {
    return std::clamp<Index>(order - top(sweep, step), 0, width);
  }

  // Consecutive parts, of `size` sweeps but for the last.
  [[nodiscard]] std::vector<Sweeps> split(Index size) const {
    std::vector<Sweeps> parts;
    for (Index s = first; s < end(); s += size) parts.push_back({order, width, s, std::min(size, end() - s)});
    return parts;
  }
};

// Zeros that look like a square matrix, but store only the band and room for its bulges on both sides.
template <Scalar T>
Tile<T> band_with_room(Graph& graph, Owner owner, Index order, Index width) {
  const Tile<T> storage = scratch_tile<T>(graph, owner, 3 * width, order);
  return {{{width, 0}, order, order}, storage.data, storage.ld - 1};
}

// Runs the sweeps, which leave real entries behind. `records` holds no tile, one for the left reflectors, or
// also one for the right. A record has a column for each sweep, with its reflectors one below the other and
// tau in the place of each leading 1.
template <Scalar T>
void chase(Condensed form, Sweeps sweeps, const Tile<T>& band, const std::vector<Tile<T>>& records);

namespace gpu {
template <Scalar T>
void chase(Worker& worker, Condensed form, Sweeps sweeps, Block<T> band,
           const std::vector<Block<T>>& records);
}

}  // namespace tessera::detail

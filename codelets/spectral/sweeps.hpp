// Bulge chasing in a lower band of width b. Sweep s clears column s below the subdiagonal, and chases the
// fill-in off the end in steps. Step k changes only the b rows from s + 1 + k b on:
//
//          ┌───────┬──────────┐   1. The previous step's right reflector fills in the bulge.
//   b rows │ bulge │ diagonal │   2. A left reflector clears the bulge's first column.
//          └───────┴──────────┘   3. A right reflector acts on the diagonal block.
//
// In a Hermitian band the right reflector is the left one. Otherwise it clears the block's first row.
// A step follows the one before it, and step k + 1 of the previous sweep.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "tessera/types.hpp"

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
    return std::max<Index>(std::min(order - top(sweep, step), width), 0);
  }

  // Consecutive parts, of `size` sweeps but for the last.
  [[nodiscard]] std::vector<Sweeps> split(Index size) const {
    std::vector<Sweeps> parts;
    for (Index s = first; s < end(); s += size) parts.push_back({order, width, s, std::min(size, end() - s)});
    return parts;
  }
};

// The steps [begin, end) of the first sweep. Each later sweep starts and stops a step sooner, so that nothing
// in a stretch waits for the next one.
struct Stretch {
  static constexpr Index unbounded = std::numeric_limits<int>::max();

  Sweeps sweeps;
  Index begin = 0;
  Index end = unbounded;

  [[nodiscard]] constexpr bool is_whole() const { return begin == 0 && end == unbounded; }
  [[nodiscard]] constexpr Index first_step(Index sweep) const {
    return std::max<Index>(begin - (sweep - sweeps.first), 0);
  }
  [[nodiscard]] constexpr Index end_step(Index sweep) const {
    return std::min(end - (sweep - sweeps.first), sweeps.steps(sweep));
  }

  // No sweep has more steps in it.
  [[nodiscard]] constexpr Index most_steps() const {
    return std::min(end, sweeps.steps(sweeps.first) + sweeps.count - 1) - begin;
  }
};

}  // namespace tessera::detail

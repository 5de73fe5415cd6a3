#pragma once

#include <algorithm>

#include "tessera/types.hpp"

namespace tessera::detail {

// What the matrices of a context take, on the rank with the largest share.
struct MemoryBudget {
  void add(Index share, Index row_and_column) {
    bytes += share;
    step_bytes = std::max(step_bytes, row_and_column);
  }
  void remove(Index share) {
    bytes -= share;
    if (bytes == 0) step_bytes = 0;
  }

  // The bytes that may wait to be sent, and likewise to be freed: enough for the steps that look ahead.
  // Algorithms without a matrix get by on two large messages, or on some more small ones.
  [[nodiscard]] Index in_flight_limit(Index largest_message) const {
    constexpr Index steps = 4;
    constexpr Index trifle = 512 << 10;
    return std::max({steps * step_bytes, 2 * largest_message, std::min(16 * largest_message, trifle)});
  }

  Index bytes = 0;
  Index step_bytes = 0;  // what a step of an algorithm brings to a rank: its part of a tile row and column
};

}  // namespace tessera::detail

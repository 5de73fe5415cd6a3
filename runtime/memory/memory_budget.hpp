#pragma once

#include <algorithm>

#include "tessera/types.hpp"

namespace tessera::detail {

// A rank's messages that have been submitted and have not ended.
struct Traffic {
  void post(Index sent_bytes, Index size) {
    ++messages;
    bytes_to_send += sent_bytes;
    largest_message = std::max(largest_message, size);
  }
  void finish(Index sent_bytes) {
    --messages;
    bytes_to_send -= sent_bytes;
  }

  Index messages = 0;
  Index bytes_to_send = 0;
  Index largest_message = 0;  // of the whole call
};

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
    constexpr Index trifle = 512 << 10;
    return std::max(
        {(lookahead + 1) * step_bytes, 2 * largest_message, std::min(16 * largest_message, trifle)});
  }

  // No rank can wait for ever on this: the one that has submitted least waits only for what all have
  // submitted.
  [[nodiscard]] bool is_exceeded_by(const Traffic& traffic, Index lingering_bytes) const {
    // However small a message is, StarPU takes some 20 kB to keep track of it.
    constexpr Index most_messages = 512;
    return traffic.messages > most_messages ||
           std::max(traffic.bytes_to_send, lingering_bytes) > in_flight_limit(traffic.largest_message);
  }

  Index lookahead = 0;
  Index bytes = 0;
  Index step_bytes = 0;  // what a step of an algorithm brings to a rank: its part of a tile row and column
};

}  // namespace tessera::detail

#pragma once

#include <algorithm>
#include <limits>

#include <tuple>
#include "tessera/types.hpp"

namespace tessera::detail {

// Of the tasks or messages that are ready, urgent ones go first, then the earliest deadline, and then the
// first submitted.
struct Priority {
  Index deadline = 0;                            // the step of the algorithm that waits for the task
  bool urgent = false;                           // on a GPU, it overtakes kernels that are already running
  Index step = std::numeric_limits<int>::max();  // that the task belongs to, if it may be put off

  // The least key goes first. `sequence` counts a rank's submissions.
  using Key = std::tuple<bool, Index, Index>;
  [[nodiscard]] Key key(Index sequence) const { return {!urgent, deadline, sequence}; }

  // A limit on the look-ahead lets old steps finish, which frees the copies of their panels.
  [[nodiscard]] Priority within(Index lookahead) const {
    return {std::min(deadline, step + lookahead), urgent, step};
  }

  // What the next panel waits for is urgent on the network, where it interrupts nothing.
  [[nodiscard]] Priority for_message() const { return {deadline, urgent || deadline == step + 1, step}; }
};

// For the panel of step k, which everything waits for.
inline Priority critical(Index k) { return {k, true}; }

// For an update of step k that the panel of step j will read.
inline Priority lookahead(Index k, Index j) { return {j, false, k}; }

}  // namespace tessera::detail

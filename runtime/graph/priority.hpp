#pragma once

#include <algorithm>

#include "tessera/types.hpp"

namespace tessera::detail {

// Of the tasks that are ready, the earliest deadline runs first, and then the first submitted.
struct Priority {
  Index deadline = 0;   // the step of the algorithm that waits for the task
  bool urgent = false;  // on a GPU, it overtakes kernels that are already running
};

// For the panel of step k, which everything waits for.
inline Priority critical(Index k) { return {k, true}; }

// For an update of step k that the panel of step j will read. Looking no further ahead than this lets
// old steps finish, which frees the copies of their panels.
inline Priority lookahead(Index k, Index j) {
  constexpr Index lookahead = 3;
  return {std::min(j, k + lookahead), false};
}

}  // namespace tessera::detail

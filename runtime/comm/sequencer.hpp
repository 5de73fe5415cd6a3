#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "tessera/types.hpp"

namespace tessera::detail {

// Puts transfers that become ready in any order into one order for all ranks, by Skeen's timestamps, and
// involves only the two ends of each. One end proposes a stamp, the other decides, and the first learns it.
// If every rank runs its transfers in this order, the earliest unfinished one is next at both of its ends.
class Sequencer {
 public:
  [[nodiscard]] Index propose(Index transfer) {
    waiting_[{++clock_, transfer}] = false;
    return clock_;
  }

  [[nodiscard]] Index decide(Index transfer, Index proposed) {
    clock_ = std::max(clock_ + 1, proposed);
    waiting_[{clock_, transfer}] = true;
    return clock_;
  }

  void learn(Index transfer, Index proposed, Index decided) {
    clock_ = std::max(clock_, decided);
    waiting_.erase({proposed, transfer});
    waiting_[{decided, transfer}] = true;
  }

  // The next transfer, if nothing can come before it any more.
  [[nodiscard]] std::optional<Index> take_next() {
    if (waiting_.empty() || !waiting_.begin()->second) return std::nullopt;
    return waiting_.extract(waiting_.begin()).key().second;
  }

 private:
  Index clock_ = 0;
  std::map<std::pair<Index, Index>, bool> waiting_;  // stamp and transfer, and whether that is decided
};

}  // namespace tessera::detail

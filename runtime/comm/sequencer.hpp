#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "tessera/types.hpp"

namespace tessera::detail {

// Puts transfers that become ready in any order into numbered rounds, by Skeen's timestamps, and involves
// only the two ends of each. One end proposes a round, the other decides, and the first learns it. If every
// rank takes its rounds in order, the earliest unfinished one is next on all ranks that have a part in it.
template <class Id>
class Sequencer {
 public:
  [[nodiscard]] Index propose() { return *undecided_.insert(first_open_); }

  [[nodiscard]] Index decide(const Id& transfer, Index proposed) {
    const Index round = std::max(first_open_, proposed);
    rounds_[round].insert(transfer);
    return round;
  }

  void learn(const Id& transfer, Index proposed, Index decided) {
    undecided_.erase(undecided_.find(proposed));
    rounds_[decided].insert(transfer);
  }

  // The next round, sorted, once nothing can join it any more. All that comes up until this is asked
  // shares a round, so ask when the link is free.
  [[nodiscard]] std::set<Id> take_round() {
    if (rounds_.empty()) return {};
    const Index round = rounds_.begin()->first;
    first_open_ = std::max(first_open_, round + 1);
    if (!undecided_.empty() && *undecided_.begin() <= round) return {};
    return std::move(rounds_.extract(round).mapped());
  }

 private:
  Index first_open_ = 0;
  std::multiset<Index> undecided_;
  std::map<Index, std::set<Id>> rounds_;
};

}  // namespace tessera::detail

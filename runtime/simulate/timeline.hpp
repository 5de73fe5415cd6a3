#pragma once

#include <algorithm>
#include <deque>

namespace tessera::detail {

// When a device or a network card is busy. Work is booked in the order of submission, and fills the recent
// gaps that earlier work left while it waited, as it would overtake that work in a real queue.
class Timeline {
 public:
  // Returns when `seconds` of work that can start at `ready` have been done.
  double book(double ready, double seconds) {
    for (auto gap = std::ranges::upper_bound(gaps_, ready, {}, &Gap::end); gap != gaps_.end();) {
      const Gap before{gap->start, std::max(gap->start, ready)};
      const double taken = std::min(seconds, gap->end - before.end);
      const double end = gap->start = before.end + taken;
      seconds -= taken;
      if (before.start < before.end) gap = gaps_.insert(gap, before) + 1;
      if (seconds <= 0) return end;
      gap = gaps_.erase(gap);
    }
    if (ready > end_) gaps_.push_back({end_, ready});
    while (gaps_.size() > most_gaps) gaps_.pop_front();
    return end_ = std::max(end_, ready) + seconds;
  }

 private:
  static constexpr std::size_t most_gaps = 256;
  struct Gap {
    double start;
    double end;
  };

  std::deque<Gap> gaps_;
  double end_ = 0;
};

}  // namespace tessera::detail

#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include "runtime/graph/pending_count.hpp"

namespace tessera::detail {

// Turns the milestones that algorithms pass while submitting into reports of what has run.
class Progress {
 public:
  using Listener = std::function<void(std::string_view, double)>;

  Progress(Listener listener, const PendingCount& pending)
      : listener_(std::move(listener)), pending_(&pending) {}

  // Once the work submitted so far has run, `step` is this far along.
  void milestone(const char* step, Index done, Index total) {
    if (listener_)
      milestones_.push_back(
          {step, static_cast<double>(done) / static_cast<double>(total), pending_->added()});
  }

  // For a factorization, whose remaining work falls with the cube of the remaining steps.
  void elimination_milestone(const char* step, Index done, Index total) {
    const auto cube = [](Index x) { return x * x * x; };
    milestone(step, cube(total) - cube(total - done), cube(total));
  }

  void report_if_due() {
    if (milestones_.empty() || Clock::now() < next_report_) return;
    next_report_ = Clock::now() + interval;
    std::optional<Milestone> reached;
    for (; !milestones_.empty() && milestones_.front().work <= pending_->finished();
         milestones_.pop_front()) {
      reached = milestones_.front();
    }
    if (reached) listener_(reached->step, reached->fraction);
  }

  void restart() {
    milestones_.clear();
    next_report_ = Clock::now() + interval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{250};

  struct Milestone {
    const char* step;
    double fraction;
    Index work;
  };

  Listener listener_;
  const PendingCount* pending_;
  std::deque<Milestone> milestones_;
  Clock::time_point next_report_;
};

}  // namespace tessera::detail

#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "tessera/types.hpp"

namespace tessera::detail {

// Counts this rank's unfinished tasks and messages, and lets the submitting thread sleep on them.
class PendingCount {
 public:
  // Submission stops at `limit`, which bounds its memory, and goes on at `refill`.
  static constexpr Index limit = 16384;
  static constexpr Index refill = limit - 1024;

  void add() { ++added_; }

  void finish() {
    const std::scoped_lock lock(mutex_);
    ++finished_;
    if (const Index left = size(); left == 0 || left == refill) ring();
  }

  [[nodiscard]] Index added() const { return added_; }
  [[nodiscard]] Index finished() const { return finished_; }
  [[nodiscard]] Index size() const { return added_ - finished_; }

  void wake() {
    wake_after([] {});
  }

  // For news that lets the submitting thread end the call, and destroy what the caller is part of.
  template <class Publish>
  void wake_after(const Publish& publish) {
    const std::scoped_lock lock(mutex_);
    publish();
    ring();
  }

  void sleep(std::chrono::microseconds longest) {
    std::unique_lock lock(mutex_);
    bell_.wait_for(lock, longest, [&] { return rung_; });
    rung_ = false;
  }

  // Outwaits a worker that is still inside `finish`.
  ~PendingCount() { const std::scoped_lock lock(mutex_); }

 private:
  void ring() {
    rung_ = true;
    bell_.notify_one();
  }

  std::atomic<Index> added_ = 0;
  std::atomic<Index> finished_ = 0;
  std::mutex mutex_;
  std::condition_variable bell_;
  bool rung_ = false;
};

}  // namespace tessera::detail

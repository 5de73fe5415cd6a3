// What this process holds in its memories, and has copied between them.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "tessera/types.hpp"

namespace tessera::detail {

class Gauge {
 public:
  void add(Index bytes) {
    const Index level = level_ += bytes;
    for (Index peak = peak_; peak < level && !peak_.compare_exchange_weak(peak, level);) {
    }
  }

  [[nodiscard]] Index level() const { return level_; }

  // The highest level since it was made or reset. One's reset leaves the others as they are.
  class Peak {
   public:
    explicit Peak(Gauge& gauge);
    Peak(const Peak&) = delete;
    Peak& operator=(const Peak&) = delete;
    ~Peak();

    [[nodiscard]] Index value() const;
    void reset();

   private:
    Gauge* gauge_;
  };

 private:
  std::atomic<Index> level_ = 0;
  std::atomic<Index> peak_ = 0;  // since the last reset of any
  std::mutex mutex_;
  std::map<const Peak*, Index> earlier_peaks_;
};

struct MemoryUsage {
  Gauge host;
  Gauge gpus;
  std::atomic<Index> to_gpus = 0;
  std::atomic<Index> from_gpus = 0;
  std::atomic<Index> between_gpus = 0;
};

MemoryUsage& memory_usage();

}  // namespace tessera::detail

// What this process holds in its memories, and has copied between them.
#pragma once

#include <atomic>

#include "tessera/types.hpp"

namespace tessera::detail {

class Gauge {
 public:
  void add(Index bytes) {
    const Index level = level_ += bytes;
    for (Index peak = peak_; peak < level && !peak_.compare_exchange_weak(peak, level);) {
    }
  }
  [[nodiscard]] Index peak() const { return peak_; }
  void reset_peak() { peak_ = level_.load(); }

 private:
  std::atomic<Index> level_ = 0;
  std::atomic<Index> peak_ = 0;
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

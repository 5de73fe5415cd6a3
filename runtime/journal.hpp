// What a context has done: counts, and a timeline if one was asked for.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/communicator.hpp"
#include "tessera/context.hpp"

namespace tessera::detail {

class Journal {
 public:
  using Clock = std::chrono::steady_clock;

  // For the submitting thread.
  void count_task(bool on_gpu) { ++(on_gpu ? counts_.cuda_tasks : counts_.cpu_tasks); }
  void count_message(Index bytes) {
    ++counts_.messages;
    counts_.bytes_sent += bytes;
  }

  // For any thread. The event ends now.
  [[nodiscard]] bool is_tracing() const { return tracing_; }
  void record(const char* name, const std::string& lane, Clock::time_point start);

  // Collective.
  [[nodiscard]] Statistics totals(const Communicator& comm) const;
  void start_trace(const Communicator& comm);
  [[nodiscard]] std::vector<TraceEvent> finish_trace(const Communicator& comm);

 private:
  Statistics counts_;
  std::atomic<bool> tracing_ = false;
  Clock::time_point origin_;
  std::mutex mutex_;
  std::string events_;  // a line each
};

}  // namespace tessera::detail

// What a context has done: counts, and a timeline if one was asked for.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/memory/usage.hpp"
#include "tessera/context.hpp"

namespace tessera::detail {

class Tracer {
 public:
  using Clock = std::chrono::steady_clock;

  Tracer() { reset_counts(); }
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() { stop_tracing(); }

  // For the submitting thread.
  void count_task(bool on_gpu) { ++(on_gpu ? counts_.cuda_tasks : counts_.cpu_tasks); }
  void count_message(Index bytes, bool from_gpu) {
    ++counts_.messages;
    counts_.bytes_sent += bytes;
    if (from_gpu) counts_.bytes_sent_from_gpus += bytes;
  }
  void reset_counts();

  // For any thread.
  [[nodiscard]] bool is_tracing() const { return tracing_; }
  void record(const char* name, const std::string& lane, Clock::time_point start,
              Clock::time_point end = Clock::now());

  // Copies between memories serve the whole process, and go into the trace that was started last.
  [[nodiscard]] static bool traces_copies();
  static void record_copy(const std::string& lane, Clock::time_point start);

  // Collective.
  [[nodiscard]] std::vector<Statistics> counts_by_rank(const Communicator& comm) const;
  void start_trace(const Communicator& comm);
  [[nodiscard]] std::vector<TraceEvent> finish_trace(const Communicator& comm);

 private:
  void stop_tracing();

  Statistics counts_;  // those of copies are the process's at the last reset
  Gauge::Peak host_peak_{memory_usage().host};
  Gauge::Peak gpu_peak_{memory_usage().gpus};
  std::atomic<bool> tracing_ = false;
  Clock::time_point origin_;
  std::mutex mutex_;
  std::string events_;  // a line each
};

}  // namespace tessera::detail

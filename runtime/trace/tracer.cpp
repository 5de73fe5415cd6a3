#include "runtime/trace/tracer.hpp"

#include <fmt/core.h>

#include <iomanip>
#include <sstream>
#include <utility>

namespace tessera::detail {
namespace {
std::mutex copy_tracer_mutex;
std::atomic<Tracer*> copy_tracer = nullptr;
}  // namespace

void Tracer::record(const char* name, const std::string& lane, Clock::time_point start,
                    Clock::time_point end) {
  const auto nanoseconds = [&](Clock::time_point time) {
    return std::chrono::nanoseconds(time - origin_).count();
  };
  const std::string line =
      fmt::format("\"{}\" \"{}\" {} {}\n", name, lane, nanoseconds(start), nanoseconds(end));
  const std::scoped_lock lock(mutex_);
  events_ += line;
}

bool Tracer::traces_copies() { return copy_tracer != nullptr; }

void Tracer::record_copy(const std::string& lane, Clock::time_point start) {
  const std::scoped_lock lock(copy_tracer_mutex);
  if (Tracer* tracer = copy_tracer) tracer->record("copy", lane, start);
}

void Tracer::reset_counts() {
  const MemoryUsage& usage = memory_usage();
  counts_ = {.bytes_to_gpus = usage.to_gpus,
             .bytes_from_gpus = usage.from_gpus,
             .bytes_between_gpus = usage.between_gpus};
  host_peak_.reset();
  gpu_peak_.reset();
}

std::vector<Statistics> Tracer::counts_by_rank(const Communicator& comm) const {
  std::vector<Statistics> all(static_cast<std::size_t>(comm.size()));
  Statistics& own = all[static_cast<std::size_t>(comm.rank())] = counts_;
  const MemoryUsage& usage = memory_usage();
  own.bytes_to_gpus = usage.to_gpus - counts_.bytes_to_gpus;
  own.bytes_from_gpus = usage.from_gpus - counts_.bytes_from_gpus;
  own.bytes_between_gpus = usage.between_gpus - counts_.bytes_between_gpus;
  own.peak_host_bytes = host_peak_.value();
  own.peak_gpu_bytes = gpu_peak_.value();
  comm.merge(std::as_writable_bytes(std::span(all)));
  return all;
}

void Tracer::start_trace(const Communicator& comm) {
  MPI_Barrier(comm.handle());  // gives the ranks' clocks one origin
  events_.clear();
  origin_ = Clock::now();
  tracing_ = true;
  copy_tracer = this;
}

void Tracer::stop_tracing() {
  tracing_ = false;
  const std::scoped_lock lock(copy_tracer_mutex);
  Tracer* self = this;
  copy_tracer.compare_exchange_strong(self, nullptr);
}

std::vector<TraceEvent> Tracer::finish_trace(const Communicator& comm) {
  stop_tracing();
  std::vector<TraceEvent> events;
  TraceEvent event;
  for (const std::string& lines : comm.collect(std::exchange(events_, {}))) {
    std::istringstream stream(lines);
    while (stream >> std::quoted(event.name) >> std::quoted(event.lane) >> event.start >> event.end) {
      event.start *= 1e-9;
      event.end *= 1e-9;
      events.push_back(event);
    }
    ++event.rank;
  }
  return events;
}

}  // namespace tessera::detail

#include "runtime/journal.hpp"

#include <fmt/core.h>

#include <array>
#include <iomanip>
#include <sstream>
#include <utility>

namespace tessera::detail {

void Journal::record(const char* name, const std::string& lane, Clock::time_point start) {
  const auto nanoseconds = [&](Clock::time_point time) {
    return std::chrono::nanoseconds(time - origin_).count();
  };
  const std::string line =
      fmt::format("\"{}\" \"{}\" {} {}\n", name, lane, nanoseconds(start), nanoseconds(Clock::now()));
  const std::scoped_lock lock(mutex_);
  events_ += line;
}

Statistics Journal::totals(const Communicator& comm) const {
  std::array sums{counts_.cpu_tasks, counts_.cuda_tasks, counts_.messages, counts_.bytes_sent};
  comm.reduce(Reduction::sum, sums);
  return {sums[0], sums[1], sums[2], sums[3]};
}

void Journal::start_trace(const Communicator& comm) {
  MPI_Barrier(comm.handle());  // gives the ranks' clocks one origin
  events_.clear();
  origin_ = Clock::now();
  tracing_ = true;
}

std::vector<TraceEvent> Journal::finish_trace(const Communicator& comm) {
  tracing_ = false;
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

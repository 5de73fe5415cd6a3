#include "bench/stopwatch.hpp"

#include <algorithm>
#include <cmath>

#include "io/program/program.hpp"

namespace tessera::bench {

double Timing::median() const {
  std::vector<double> sorted = runs;
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

Timing Stopwatch::time(const Trial& trial) const {
  if (warm_up) {
    trial.restore();
    trial.work();
  }
  Timing timing;
  for (int run = 1; run <= repeat; ++run) {
    const bool traced = trace != nullptr && run == repeat;
    trial.restore();
    const Statistics before = context.statistics();
    if (traced) context.start_trace();
    timing.runs.push_back(io::seconds_of(context, trial.work));
    if (traced) *trace = context.finish_trace();
    const Statistics after = context.statistics();
    timing.last_run = {after.cpu_tasks - before.cpu_tasks, after.cuda_tasks - before.cuda_tasks,
                       after.messages - before.messages, after.bytes_sent - before.bytes_sent};

    const double residual = trial.residual();
    if (std::isnan(residual) || residual > timing.residual) timing.residual = residual;
  }
  return timing;
}

}  // namespace tessera::bench

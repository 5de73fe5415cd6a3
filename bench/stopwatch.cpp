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
  Timing timing;
  if (dry_run != nullptr) {
    trial.restore();
    timing.runs = {timing.forecast.emplace(dry_run->forecast(trial.work)).seconds};
    return timing;
  }
  if (warm_up) {
    trial.restore();
    trial.work();
  }
  for (int run = 1; run <= repeat; ++run) {
    const bool traced = trace != nullptr && run == repeat;
    trial.restore();
    context.reset_statistics();
    if (traced) context.start_trace();
    timing.runs.push_back(io::seconds_of(context, trial.work));
    if (traced) *trace = context.finish_trace();
    timing.last_run = context.statistics();
    timing.last_run_by_rank = context.statistics_by_rank();

    const double residual = trial.residual();
    if (std::isnan(residual) || residual > timing.residual) timing.residual = residual;
  }
  return timing;
}

}  // namespace tessera::bench

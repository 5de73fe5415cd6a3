#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tessera/context.hpp"
#include "tessera/dry_run.hpp"

namespace tessera::bench {

/// The steps of one run. Only `work` is timed.
struct Trial {
  std::function<void()> restore;
  std::function<void()> work;
  std::function<double()> residual;
};

struct Timing {
  std::vector<double> runs;  ///< Seconds, in the order in which they ran.
  double residual = 0;       ///< The worst of all runs.
  Statistics last_run;
  std::vector<Statistics> last_run_by_rank;
  std::optional<Forecast> forecast;  ///< Of a dry run, which has one run and nothing else.

  [[nodiscard]] double median() const;
};

/// How a trial is repeated.
struct Stopwatch {
  Context context;
  int repeat = 1;
  bool warm_up = true;
  std::vector<TraceEvent>* trace = nullptr;  ///< Where the last run's events go, if anywhere.
  const DryRun* dry_run = nullptr;           ///< If the context is one's.

  [[nodiscard]] Timing time(const Trial& trial) const;
};

}  // namespace tessera::bench

// The model behind a dry run's times: docs/scaling.md describes it.
#pragma once

#include "runtime/graph/task_info.hpp"
#include "tessera/dry_run.hpp"

namespace tessera::detail {

struct Cost {
  double busy;     // seconds of the whole device, or of the network card
  double elapsed;  // from being ready to being done, with nothing else running
};

class Costs {
 public:
  // What a rank's submitting thread spends on any task, on one of its own, and on waiting for a result.
  static constexpr double to_walk_past = 0.2e-6;
  static constexpr double to_submit = 3e-6;
  static constexpr double to_wait = 30e-6;

  // Throws `invalid_argument` for a rate that cannot be.
  explicit Costs(const MachineModel& model);

  // A rank's CPU workers count as one device.
  [[nodiscard]] Cost of_task(const TaskInfo& info, bool on_gpu, Index bytes) const;
  [[nodiscard]] Cost of_message(Index bytes) const;

 private:
  double gpu_rate_;
  double core_rate_;
  double cores_;
  double network_rate_;
  double network_latency_;
};

}  // namespace tessera::detail

// The model behind a dry run's times: docs/scaling.md describes it.
#pragma once

#include "runtime/graph/task_info.hpp"
#include "tessera/dry_run.hpp"

namespace tessera::detail {

struct Cost {
  double busy = 0;     // seconds of the whole device, or of a link
  double elapsed = 0;  // from being served to being done, with nothing else running
};

class Costs {
 public:
  // What a rank's submitting thread spends on a task or message that it only sees, on one of its own, and on
  // waiting for a result.
  static constexpr double to_walk_past = 0.2e-6;
  static constexpr double to_submit = 3e-6;
  static constexpr double to_wait = 30e-6;

  // Throws `invalid_argument` for a machine that cannot be.
  explicit Costs(const MachineModel& model);

  // With the rates in force.
  [[nodiscard]] const MachineModel& model() const { return model_; }
  [[nodiscard]] int node_of(int rank) const { return rank / model_.ranks_per_node; }

  // A rank's CPU workers count as one device.
  [[nodiscard]] Cost of_task(const Work& work, bool on_gpu, Index bytes) const;
  [[nodiscard]] Cost of_message(int from, int to, Index bytes) const;

  // Of a short message, whose link is busy for so many seconds.
  [[nodiscard]] double of_waiting_behind(double backlog) const;
  // Of an all-reduce over all ranks, each of whose messages waits so long.
  [[nodiscard]] double of_collective(Index bytes, double waiting) const;

 private:
  MachineModel model_;
};

}  // namespace tessera::detail

#pragma once

#include <memory>

#include "runtime/comm/communicator.hpp"
#include "runtime/graph/data_handle.hpp"
#include "runtime/machine/tuning.hpp"
#include "runtime/starpu/workers.hpp"
#include "tessera/context.hpp"

namespace tessera {
struct MachineModel;
}

namespace tessera::detail {

// What a context runs on, once its ranks have agreed. But for `workers`, it is the same on all of them.
struct Machine {
  // Checks the options, starts the workers, and fills in what was left to us. Collective.
  static Machine agree(const Communicator& comm, const Options& options);

  // For a dry run, which has no workers.
  static Machine from_model(const MachineModel& model);

  [[nodiscard]] bool is_model() const { return workers == nullptr; }
  [[nodiscard]] int ranks() const { return grid.rows * grid.cols; }

  // Tiles live in one memory for each GPU, or on CPUs, one for each rank.
  [[nodiscard]] Index memories() const { return ranks() * gpus_per_rank; }
  [[nodiscard]] Index memory_of(Owner owner) const {
    return owner.rank + owner.gpu % gpus_per_rank * ranks();
  }
  // Distributes items over the ranks, and then over each rank's GPUs.
  [[nodiscard]] Owner owner_in_turn(Index item) const {
    return {static_cast<int>(item % ranks()), static_cast<int>(item / ranks() % gpus_per_rank)};
  }

  std::shared_ptr<Workers> workers;
  bool on_gpu = false;
  Grid grid;
  Index tile = 0;           // the caller's choice, or 0
  Index devices = 0;        // GPUs or CPU workers, over all ranks
  Index gpus_per_rank = 1;  // those of the poorest rank; on CPUs, 1
  Index memory = 0;         // the bytes that the poorest rank can hold
  Index gpu_allowance = 0;  // the bytes that the poorest rank may fill of a GPU
  Index gpu_memory = 0;     // the part of that which is for tiles; on CPUs, 0
  FullTuning tuning{};
};

}  // namespace tessera::detail

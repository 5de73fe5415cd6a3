#pragma once

#include <memory>

#include <vector>
#include "runtime/comm/communicator.hpp"
#include "runtime/graph/data_handle.hpp"
#include "runtime/machine/host_room.hpp"
#include "runtime/machine/tuning.hpp"
#include "runtime/starpu/workers.hpp"
#include "tessera/context.hpp"

namespace tessera {
struct MachineModel;
}

namespace tessera::detail {

// What a context runs on, once its ranks have agreed. Above `workers`, it is the same on all of them.
struct Machine {
  // Checks the options, starts the workers, and fills in what was left to us. Collective.
  static Machine agree(const Communicator& comm, Options options);

  // For a dry run, which has no workers.
  static Machine from_model(const MachineModel& model);

  [[nodiscard]] bool is_model() const { return workers == nullptr; }
  [[nodiscard]] int ranks() const { return static_cast<int>(places.size()); }
  [[nodiscard]] int grid_size() const { return grid.rows * grid.cols; }
  [[nodiscard]] int place_of(int rank) const { return places[static_cast<std::size_t>(rank)]; }
  [[nodiscard]] bool is_in_grid(int rank) const { return place_of(rank) >= 0; }

  // Tiles live in one memory for each GPU, or on CPUs, one for each rank of the grid.
  [[nodiscard]] Index memories() const { return grid_size() * gpus_per_rank; }
  [[nodiscard]] Index memory_of(Owner owner) const {
    return place_of(owner.rank) + owner.gpu % gpus_per_rank * grid_size();
  }
  // Distributes items over the grid, and then over each rank's GPUs.
  [[nodiscard]] Owner owner_in_turn(Index item) const {
    return {grid_ranks[static_cast<std::size_t>(item % grid_size())],
            static_cast<int>(item / grid_size() % gpus_per_rank)};
  }

  bool on_gpu = false;
  Grid grid;
  std::vector<int> grid_ranks;  // which own the tiles: one for each place, by rows, rising from rank 0
  std::vector<int> places;      // of each rank, or −1
  Transport transport = Transport::automatic;  // as the caller or the environment names it
  Index tile = 0;                              // the caller's choice, or 0
  Index devices = 0;                           // GPUs or CPU workers, over the grid
  Index gpus_per_rank = 1;                     // those of the grid's poorest rank; on CPUs, 1
  Index memory = 0;                            // the bytes that the poorest rank can hold
  Index gpu_allowance = 0;                     // the bytes that the poorest rank may fill of a GPU
  Index gpu_memory = 0;                        // the part of that which is for tiles; on CPUs, 0
  FullTuning tuning{};

  std::shared_ptr<Workers> workers;
  Index own_gpu_allowance = 0;
  HostRoom host_room;

 private:
  void form_grid(Grid named, std::vector<int> owners, int all_ranks);
};

}  // namespace tessera::detail

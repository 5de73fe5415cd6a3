#include "runtime/machine/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/graph/agreement.hpp"
#include "runtime/graph/status.hpp"
#include "tessera/dry_run.hpp"
#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

// As square as possible, and wide rather than tall: row swaps and panels cross the rows of the grid.
Grid squarest_grid(int ranks) {
  int rows = 1;
  for (int candidate = 2; candidate * candidate <= ranks; ++candidate) {
    if (ranks % candidate == 0) rows = candidate;
  }
  return {rows, ranks / rows};
}

void check_options(const Options& options, int ranks) {
  const auto [rows, cols] = options.grid;
  if (options.grid != Grid{} && (rows < 1 || cols < 1 || Index{rows} * cols != ranks)) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("a {}x{} grid does not fit {} rank{}", rows, cols, ranks, ranks == 1 ? "" : "s"));
  }
  if (options.tile < 0 || options.threads < 0 || options.gpus < 0 || options.gpu_memory < 0) {
    throw Error(ErrorKind::invalid_argument,
                "the tile size, threads, GPUs and GPU memory cannot be negative");
  }
}

Agreed same_tuning(const Tuning& tuning) {
  return {
      Digest().add(tuning.lookahead, tuning.qr_panel, tuning.band, tuning.broadcast, tuning.sends_in_flight),
      "the tuning"};
}

bool choose_gpu(const Communicator& comm, Device device, const Workers& workers) {
  if (device == Device::cpu) return false;
  fail_together(comm, [&] { workers.require_usable_gpus(); });
  const Index first_without =
      comm.reduce(Reduction::min, workers.gpu_count() == 0 ? comm.rank() : comm.size());
  if (first_without == comm.size()) return true;
  if (device == Device::automatic) return false;
  throw Error(ErrorKind::device,
              TESSERA_CUDA != 0 ? fmt::format("a GPU was asked for, but rank {} finds none", first_without)
                                : "a GPU was asked for, but Tessera was built without CUDA");
}

}  // namespace

Machine Machine::agree(const Communicator& comm, const Options& options) {
  require_agreement(comm, "Context",
                    std::to_array<Agreed>({options.device, options.grid.rows, options.grid.cols, options.tile,
                                           options.transport, same_tuning(options.tuning)}));
  const Placement placement = place(comm);
  Machine machine;
  fail_together(comm, [&] {
    check_options(options, comm.size());
    machine.workers = Workers::share(placement, options);
  });

  const Workers& workers = *machine.workers;
  machine.on_gpu = choose_gpu(comm, options.device, workers);
  machine.grid = options.grid == Grid{} ? squarest_grid(comm.size()) : options.grid;
  machine.tile = options.tile;
  machine.tuning = FullTuning::of(options.tuning, machine.on_gpu);
  machine.devices = comm.reduce(Reduction::sum, machine.on_gpu ? workers.gpu_count() : workers.cpu_count());
  if (machine.on_gpu) {
    machine.gpus_per_rank = comm.reduce(Reduction::min, workers.gpu_count());
    machine.gpu_allowance = comm.reduce(Reduction::min, workers.gpu_allowance());
    machine.gpu_memory = room_for_tiles(machine.gpu_allowance);
  }
  // Tiles that do not fit the GPUs move to the host.
  machine.memory = std::max(comm.reduce(Reduction::min, placement.host_memory),
                            machine.gpus_per_rank * machine.gpu_memory);
  return machine;
}

Machine Machine::from_model(const MachineModel& model) {
  constexpr Index most_devices = 1 << 24;
  constexpr Index memory_of_an_h100 = Index{79} << 30;
  const auto [rows, cols] = model.grid;
  if (std::min({rows, cols, model.devices_per_rank}) < 1 ||
      Index{rows} * cols > most_devices / model.devices_per_rank) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("a dry run needs from 1 to {} devices, not {}x{} ranks with {} each",
                            most_devices, rows, cols, model.devices_per_rank));
  }
  check_options({.grid = model.grid, .tile = model.tile, .gpu_memory = model.gpu_memory}, rows * cols);
  Machine machine;
  machine.on_gpu = model.device != Device::cpu;
  machine.grid = model.grid;
  machine.tile = model.tile;
  machine.tuning = FullTuning::of(model.tuning, machine.on_gpu);
  machine.devices = Index{machine.ranks()} * model.devices_per_rank;
  if (machine.on_gpu) {
    machine.gpus_per_rank = model.devices_per_rank;
    machine.gpu_allowance = model.gpu_memory > 0 ? model.gpu_memory : memory_of_an_h100;
    machine.gpu_memory = room_for_tiles(machine.gpu_allowance);
  }
  machine.memory = std::numeric_limits<Index>::max();
  return machine;
}

}  // namespace tessera::detail

#include "runtime/machine/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include <numeric>
#include <set>
#include <string>
#include "runtime/comm/say_once.hpp"
#include "runtime/graph/agreement.hpp"
#include "runtime/graph/status.hpp"
#include "runtime/machine/host_blas.hpp"
#include "runtime/machine/settings.hpp"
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
  const std::vector<int>& named = options.grid_ranks;
  if (!named.empty()) {
    if (named[0] != 0 || named.back() >= ranks ||
        std::ranges::adjacent_find(named, std::greater_equal()) != named.end())
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("the grid's ranks must rise from 0 to at most {}", ranks - 1));
    ranks = static_cast<int>(named.size());
  }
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
  return {Digest().add(tuning.lookahead, tuning.qr_panel, tuning.band, tuning.broadcast,
                       tuning.sends_in_flight, tuning.generator_piece, tuning.chase_range),
          "the tuning"};
}

bool choose_gpu(const Communicator& comm, Device device, const Workers& workers) {
  if (device == Device::cpu) return false;
  fail_together(comm, [&] { workers.require_usable_gpus(); });
  if (device == Device::automatic) return comm.reduce(Reduction::min, workers.gpu_count()) > 0;
  fail_together(comm, [&] {
    if (workers.gpu_count() > 0) return;
    const std::vector<Gpu>& seen = workers.placement().node.gpus;
    const std::string too_old =
        seen.empty() ? "" : fmt::format(" of compute capability {} or more", TESSERA_LEAST_CAPABILITY / 10.0);
    throw Error(ErrorKind::device,
                TESSERA_CUDA != 0
                    ? fmt::format("a GPU was asked for, but rank {} finds none{}", comm.rank(), too_old)
                    : "a GPU was asked for, but Tessera was built without CUDA");
  });
  return true;
}

// Processes take turns on a GPU, and several are much slower than one. So the first rank of each owns the
// tiles.
std::vector<int> choose_grid_ranks(const Options& options, const std::vector<std::string>& gpu_by_rank) {
  if (!options.grid_ranks.empty()) return options.grid_ranks;
  std::vector<int> ranks;
  std::set<std::string_view> taken;
  for (int rank = 0; const std::string& gpu : gpu_by_rank) {
    if (options.grid != Grid{} || gpu.empty() || taken.insert(gpu).second) ranks.push_back(rank);
    ++rank;
  }
  return ranks;
}

// The ranks of the grid divide a GPU's memory, less a little for each other rank to hand over device arrays.
Index allowance_of(const Machine& machine, int rank, const std::vector<std::string>& gpu_by_rank) {
  const std::string& own = gpu_by_rank[static_cast<std::size_t>(rank)];
  const Index sharers = std::ranges::count(gpu_by_rank, own);
  const Index in_grid = std::ranges::count_if(
      machine.grid_ranks, [&](int other) { return gpu_by_rank[static_cast<std::size_t>(other)] == own; });
  const Workers& workers = *machine.workers;
  // A caller who sets a limit knows better than we what the ranks outside the communicator need.
  const Index all_sharers =
      workers.gpu_limit() ? sharers : std::max<Index>(sharers, workers.placement().ranks_on_a_gpu);
  const Index ours = workers.free_gpu_memory() / all_sharers * sharers;
  const Index little = std::min(Index{1} << 30, ours / sharers);
  const Index share = machine.is_in_grid(rank) ? (ours - (sharers - in_grid) * little) / in_grid : little;
  return std::min(share, workers.gpu_limit().value_or(share));
}

}  // namespace

void Machine::form_grid(Grid named, std::vector<int> owners, int all_ranks) {
  grid_ranks = std::move(owners);
  grid = named == Grid{} ? squarest_grid(static_cast<int>(grid_ranks.size())) : named;
  places.assign(static_cast<std::size_t>(all_ranks), -1);
  for (int place = 0; const int rank : grid_ranks) places[static_cast<std::size_t>(rank)] = place++;
}

Machine Machine::agree(const Communicator& comm, Options options) {
  require_agreement(comm, "Context",
                    std::to_array<Agreed>({options.device,
                                           options.grid.rows,
                                           options.grid.cols,
                                           options.tile,
                                           options.transport,
                                           same_tuning(options.tuning),
                                           {Digest().add_all<int>(options.grid_ranks), "the grid's ranks"}}));
  if (options.device == Device::automatic) options.device = device_from_environment(comm);
  if (const Index bytes = gpu_memory_from_environment(comm); options.gpu_memory == 0)
    options.gpu_memory = bytes;
  const Placement placement = place(comm, Node::of_this_process(), options.gpu, options.shares_node);
  Machine machine;
  fail_together(comm, [&] {
    check_options(options, comm.size());
    machine.workers = Workers::share(placement, options);
  });
  const Workers& workers = *machine.workers;
  if (comm.reduce(Reduction::max, workers.is_held_back_by_blas() ? 1 : 0) != 0)
    say_once(comm, serial_blas_notice);

  machine.on_gpu = choose_gpu(comm, options.device, workers);
  const std::vector<std::string> gpu_by_rank =
      comm.exchange(machine.on_gpu ? workers.placement().gpu_key(workers.placement().gpus[0]) : "");
  machine.form_grid(options.grid, choose_grid_ranks(options, gpu_by_rank), comm.size());
  const bool leaves_transport = machine.on_gpu && options.transport == Transport::automatic;
  machine.transport = leaves_transport ? transport_from_environment(comm) : options.transport;
  machine.tile = options.tile;
  machine.tuning = FullTuning::of(options.tuning, machine.on_gpu);

  const bool in_grid = machine.is_in_grid(comm.rank());
  const auto least = [&](Index own) {
    return comm.reduce(Reduction::min, in_grid ? own : std::numeric_limits<Index>::max());
  };
  const int own_devices = machine.on_gpu ? workers.gpu_count() : workers.cpu_count();
  machine.devices = comm.reduce(Reduction::sum, in_grid ? own_devices : 0);
  if (machine.on_gpu) {
    machine.gpus_per_rank = least(workers.gpu_count());
    machine.own_gpu_allowance = allowance_of(machine, comm.rank(), gpu_by_rank);
    machine.gpu_allowance = least(machine.own_gpu_allowance);
    machine.gpu_memory = room_for_tiles(machine.gpu_allowance);
  }
  machine.host_room = HostRoom(comm, placement.node, in_grid);
  // Tiles that do not fit the GPUs move to the host.
  machine.memory = std::max(least(machine.host_room.capacity()), machine.gpus_per_rank * machine.gpu_memory);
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
  std::vector<int> ranks(static_cast<std::size_t>(rows * cols));
  std::iota(ranks.begin(), ranks.end(), 0);
  machine.form_grid(model.grid, std::move(ranks), rows * cols);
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

#include "runtime/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/status.hpp"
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
  if (options.tile < 0 || options.threads < 0 || options.gpu_memory < 0) {
    throw Error(ErrorKind::invalid_argument, "the tile size, threads and GPU memory cannot be negative");
  }
}

bool choose_gpu(const Communicator& comm, Device device, const Workers& workers) {
  if (device == Device::cpu) return false;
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
  comm.require_agreement("Context", std::array<Index, 4>{static_cast<Index>(options.device),
                                                         options.grid.rows, options.grid.cols, options.tile});
  const Placement placement = place(comm);
  Machine machine;
  Status start;
  start.attempt(0, [&] {
    check_options(options, comm.size());
    machine.workers = Workers::share(placement, options);
  });
  if (const std::optional<Error> error = start.take_first(comm)) throw Error(*error);

  const Workers& workers = *machine.workers;
  machine.on_gpu = choose_gpu(comm, options.device, workers);
  machine.grid = options.grid == Grid{} ? squarest_grid(comm.size()) : options.grid;
  machine.tile = options.tile;
  machine.devices = comm.reduce(Reduction::sum, machine.on_gpu ? workers.gpu_count() : workers.cpu_count());
  // Tiles that do not fit the GPUs move to the host.
  const Index gpu_memory = machine.on_gpu ? workers.gpu_count() * workers.placement().gpus.front().memory : 0;
  machine.memory = comm.reduce(Reduction::min, std::max(placement.host_memory, gpu_memory));
  return machine;
}

}  // namespace tessera::detail

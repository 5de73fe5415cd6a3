// A trial of the machine that a context runs on, for the first job on a cluster.
#pragma once

#include <string>
#include <vector>

#include "tessera/context.hpp"
#include "tessera/dry_run.hpp"

namespace tessera {

struct RankCheckup {
  std::vector<int> gpus;  ///< As CUDA numbers them in its process.
  bool owns_tiles = false;
  Transport transport = Transport::mpi;  ///< `host` wherever a GPU's tiles pass through host memory.
  double flops_per_second = 0;           ///< Of each of its devices, if it owns tiles.
  double bytes_per_second = 0;           ///< That it sends while all do: to another node, if there is one.
};

struct Checkup {
  /// The context's machine, with the slowest rank's measured rates. Those of links that it lacks stay 0.
  MachineModel machine;
  std::vector<RankCheckup> ranks;
  /// What makes jobs slower than they need be, and how to mend it.
  std::vector<std::string> problems;
};

/// Sends tiles between every two ranks, and times products and messages, in a few seconds. Throws `device` if
/// a tile arrives changed.
[[nodiscard]] Checkup check_up(const Context& context);

}  // namespace tessera

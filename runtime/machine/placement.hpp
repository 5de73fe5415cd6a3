// Distributes a node's cores and GPUs among its ranks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/machine/node.hpp"

namespace tessera::detail {

struct Placement {
  // The same text for all ranks that use this GPU.
  [[nodiscard]] std::string gpu_key(const Gpu& gpu) const { return node.host + gpu.bus_address; }

  Node node;
  std::vector<Core> cores{};
  int core_sharers = 1;
  bool cores_are_exclusive = false;
  std::vector<Gpu> gpus{};
  int ranks_on_a_gpu = 1;  // an estimate that includes those outside the communicator
};

// Whether the kernels can run on it.
[[nodiscard]] bool is_new_enough(const Gpu& gpu);

// Ranks that the launcher gave the same cores split them; the same goes for GPUs, unless one is named.
// Throws `invalid_argument` on every rank for a GPU that cannot be used. Collective.
Placement place(const Communicator& comm, Node node, std::optional<int> named_gpu = {},
                bool shares_node = false);

// Items [first, first + count) for one of several claimants, who share items if they outnumber them.
struct Portion {
  int first = 0;
  int count = 0;
  int sharers = 1;
};
Portion share_of(int items, int claimant, int claimants);

}  // namespace tessera::detail

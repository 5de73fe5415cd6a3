// Distributes a node's cores, GPUs and memory among its ranks.
#pragma once

#include <string>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "tessera/types.hpp"

namespace tessera::detail {

// The processor numbers of one core's hardware threads.
using Core = std::vector<unsigned>;

struct Gpu {
  int id = 0;
  std::string name;
  std::string bus_address;  // unlike the id, it means the same in every process
  int sharers = 1;          // the ranks that use it
};

struct Placement {
  std::string host;
  std::vector<Core> cores;
  bool cores_are_exclusive = false;
  std::vector<Gpu> gpus;
  Index host_memory = 0;  // this rank's share
};

// Ranks that the launcher gave the same cores split them; the same goes for GPUs. Collective.
Placement place(const Communicator& comm);

// Items [first, first + count) for one of several claimants, who share items if they outnumber them.
struct Portion {
  int first = 0;
  int count = 0;
  int sharers = 1;
};
Portion share_of(int items, int claimant, int claimants);

void bind_this_thread(const std::vector<Core>& cores);

}  // namespace tessera::detail

// What a process finds on its node, and what its launcher says of the others there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tessera/types.hpp"

namespace tessera::detail {

// The processor numbers of one core's hardware threads.
using Core = std::vector<unsigned>;

struct Gpu {
  int id = 0;
  std::string name;
  std::string bus_address;  // unlike the id, it means the same in every process
  int capability = 0;       // 90 for sm_90
};

// Among the job's ranks on a node.
struct LocalRank {
  int rank = 0;
  int ranks = 1;
};

struct Node {
  [[nodiscard]] static Node of_this_process();

  // The same text for ranks that see the same GPUs.
  [[nodiscard]] std::string gpus_in_sight() const;

  std::string host;
  std::vector<Core> cores{};  // that it may use, in an order in which neighbours share a socket
  int installed_cores = 0;
  Index installed_memory = 0;
  std::vector<Gpu> gpus{};            // that it sees
  std::optional<int> selected_gpu{};  // by the host program
  std::optional<LocalRank> local_rank{};
};

[[nodiscard]] std::optional<LocalRank> local_rank_from_launcher();

void bind_this_thread(const std::vector<Core>& cores);

}  // namespace tessera::detail

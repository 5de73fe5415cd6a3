#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "runtime/memory/buffer.hpp"
#include "tessera/types.hpp"

namespace tessera::detail {

class Graph;
struct SimulatedCopies;

struct Owner {
  int rank = 0;
  int gpu = 0;  // taken modulo the number of GPUs that the rank has
};

// A piece of data, such as a tile. Every rank knows of it; only those that use it give it memory.
struct DataHandle : std::enable_shared_from_this<DataHandle> {
  DataHandle(Graph& graph_of, Owner owner_of, Index size, Index allocation)
      : graph(&graph_of), owner(owner_of), bytes(size), capacity(allocation) {}

  // Never written, which reads as zeros.
  [[nodiscard]] bool is_blank() const { return holders.empty(); }
  [[nodiscard]] bool is_held_by(int rank) const { return std::ranges::find(holders, rank) != holders.end(); }

  Graph* graph;
  Owner owner;
  Index bytes;
  Index capacity;
  std::vector<int> holders;       // the ranks that have its current value, in the order in which they got it
  std::shared_ptr<char> settled;  // if it is a tile: its matrix's record of whether the owner alone holds it
  Buffer buffer;
  std::shared_ptr<SimulatedCopies> simulated;  // in a dry run, for the buffers of all ranks
  bool has_strayed = false;                    // to another of this rank's GPUs than its owner
};

struct Access {
  DataHandle* data;
  Mode mode;
  Index bytes = 0;  // those that the task touches
};

}  // namespace tessera::detail

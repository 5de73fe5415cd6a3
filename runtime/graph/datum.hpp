#pragma once

#include <memory>
#include <vector>

#include "runtime/memory/buffer.hpp"
#include "tessera/types.hpp"

namespace tessera::detail {

class Graph;
struct Shadow;

struct Home {
  int rank = 0;
  int gpu = 0;  // taken modulo the number of GPUs that the rank has
};

// A piece of data, such as a tile. Every rank knows of it; only those that use it give it memory.
struct Datum : std::enable_shared_from_this<Datum> {
  Datum(Graph& graph_of, Home home_of, Index size, Index allocation)
      : graph(&graph_of), home(home_of), bytes(size), capacity(allocation) {}

  // Never written, which reads as zeros.
  [[nodiscard]] bool is_blank() const { return holders.empty(); }

  Graph* graph;
  Home home;
  Index bytes;
  Index capacity;
  std::vector<int> holders;  // the ranks that have its current value, in the order in which they got it
  Buffer buffer;
  std::shared_ptr<Shadow> shadow;  // in a dry run, for the buffers of all ranks
  bool has_strayed = false;        // to another of this rank's GPUs than its home
};

struct Access {
  Datum* datum;
  Mode mode;
  Index bytes = 0;  // those that the task touches
};

}  // namespace tessera::detail

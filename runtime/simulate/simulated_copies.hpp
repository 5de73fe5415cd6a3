// What a dry run keeps in place of buffers.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/simulate/virtual_cluster.hpp"

namespace tessera::detail {

// The bytes that a rank holds, in the order of submission. A released copy counts for as long as flow control
// would let it, so the peak holds however a real run is timed.
struct MemoryAccount {
  void note_peak(Index most_lingering, Index scratch) {
    for (; lingering > most_lingering; released.pop_front()) lingering -= released.front();
    peak = std::max(peak, held + lingering + scratch);
  }

  Index held = 0;
  Index peak = 0;
  std::deque<Index> released;
  Index lingering = 0;
  Index largest_message = 0;
};

class Simulator;

// The copies of one piece of data on all ranks. They may outlive the simulator.
struct SimulatedCopies {
  struct Copy {
    int rank;
    Operation writer;
    std::vector<Operation> readers;  // since then
    Index last_forecast = -1;        // that has used it
  };

  SimulatedCopies(std::weak_ptr<Simulator*> of, const DataHandle& data)
      : simulator(std::move(of)), owner(data.owner.rank), capacity(data.capacity) {}
  SimulatedCopies(const SimulatedCopies&) = delete;
  SimulatedCopies& operator=(const SimulatedCopies&) = delete;
  ~SimulatedCopies();

  std::weak_ptr<Simulator*> simulator;
  int owner;
  Index capacity;
  std::vector<Copy> copies;
};

}  // namespace tessera::detail

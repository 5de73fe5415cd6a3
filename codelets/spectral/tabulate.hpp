// Tables whose every value takes a pass over a long vector, such as the roots of a secular equation.
#pragma once

#include <algorithm>
#include <span>

#include "codelets/spectral/team.hpp"
#include "runtime/graph/host_future.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/tile.hpp"
#include "tiles/tile_store.hpp"

namespace tessera::detail {

// The slots of a future that one table fills.
template <class Value>
struct Table {
  Graph* graph;
  HostFuture<Value> future;
  Index first;
  Index count;
};

// Distributes the values out to all ranks and devices. make_function(worker) gives the function for
// `evaluate`.
template <class Value, class MakeFunction>
void tabulate(const char* name, const Table<Value>& table, const MakeFunction& make_function) {
  constexpr Index shortest_run = 16;
  constexpr Index runs_per_core = 4;
  const Machine& machine = table.graph->machine();
  const Index runs = machine.devices * (machine.on_gpu ? 1 : runs_per_core);
  const Index run = std::max(shortest_run, ceil_div(table.count, runs));
  for (Index first = 0; first < table.count; first += run) {
    const Index count = std::min(run, table.count - first);
    const Owner owner = machine.owner_in_turn((table.first + first) / run);
    const Tile<Value> values = scratch_tile<Value>(*table.graph, owner, count, 1);
    submit(
        {name, critical(0)},
        [=](auto& worker, Block<Value> block, std::span<Value> slots) {
          evaluate(worker, make_function(worker), first, count, block.data());
          worker.download(block.data(), slots);
        },
        write(values), table.future.slots(table.first + first, count));
  }
}

}  // namespace tessera::detail

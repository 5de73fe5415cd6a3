// Sends a tile to the ranks that will use it.
#pragma once

#include <algorithm>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// To the owners of a column of tiles. due(i) is the priority of the work on its tile i, and never turns from
// rising to falling. Those who need the tile first get it first. Among equals `turn` says who starts,
// since the last in a chain has nothing to send.
template <class F, class T, class Due>
void broadcast(const Tile<F>& tile, const TileView<T>& column, const Due& due, Index turn = 0) {
  if (tile.is_blank() || tile.graph().machine().grid_size() == 1) return;
  std::vector<Destination> to;
  for (const Share& share : column.shares())
    to.push_back(
        {share.owner, std::ranges::min(due(share.first), due(share.last()), {}, &Priority::deadline)});
  if (to.empty()) return;
  std::ranges::rotate(to, to.begin() + turn % std::ssize(to));
  std::ranges::stable_sort(to, {}, [](const Destination& each) { return each.priority.deadline; });
  tile.graph().broadcast(*tile.data, to);
}

template <class F, class T>
void broadcast(Priority priority, const Tile<F>& tile, const TileView<T>& column) {
  broadcast(tile, column, [&](Index /*i*/) { return priority; });
}

// To the owners of the items [first, end), which the devices take in turn.
template <class F>
void broadcast_in_turn(Priority priority, const Tile<F>& tile, Index first, Index end) {
  const Machine& machine = tile.graph().machine();
  if (machine.grid_size() == 1) return;
  std::vector<Destination> to;
  for (Index item = first; item < std::min(end, first + machine.grid_size()); ++item)
    to.push_back({machine.owner_in_turn(item), priority});
  tile.graph().broadcast(*tile.data, to);
}

template <class F>
void send_to(Priority priority, const Tile<F>& tile, Owner reader) {
  const Destination to{reader, priority};
  tile.graph().broadcast(*tile.data, {&to, 1});
}

}  // namespace tessera::detail

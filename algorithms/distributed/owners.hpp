// Lets a rank skip the submission of work in which it has no part.
#pragma once

#include <functional>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Only the owners of a column of tiles call `submit`, which uses nothing else that they do not hold already,
// and releases the copies that it makes. If a tile is blank or has copies, all ranks must follow what becomes
// of it, and all call.
template <class T>
void among_owners(const TileView<T>& column, const std::function<void()>& submit) {
  if (column.graph().machine().grid_size() == 1 || column.is_empty() || !column.is_settled()) return submit();
  std::vector<int> ranks;
  for (const Share& share : column.shares()) ranks.push_back(share.owner.rank);
  column.graph().among(ranks, submit);
}

// Within `among_owners`, only this owner calls `submit`, which sends nothing.
inline void at_owner(Graph& graph, Owner owner, const std::function<void()>& submit) {
  graph.is_among_some_ranks() ? graph.among({&owner.rank, 1}, submit) : submit();
}

// The same for work that fills a new tile, which the others then know to be there.
template <class T>
void fill_at_owner(const Tile<T>& result, const std::function<void()>& submit) {
  Graph& graph = result.graph();
  at_owner(graph, result.owner(), submit);
  if (graph.is_among_some_ranks()) graph.replicas().written_by(*result.data, result.owner().rank);
}

}  // namespace tessera::detail

// Moves a tile's entries between the caller's memory and wherever the tile lives.
#pragma once

#include <functional>

#include "runtime/graph/host_future.hpp"
#include "tessera/matrix.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

template <class T>
using HostAccess = std::function<void(HostArray<T>)>;

// `produce` sets every entry of a column-major array, which then becomes the tile's.
template <Scalar T>
void produce_tile(const Tile<T>& tile, Threads threads, const HostAccess<T>& produce);

// `change` gets the entries in place, on the calling thread. The tile is seen as it is stored.
template <Scalar T>
void change_tile(const Tile<T>& tile, const HostAccess<T>& change);

// Into the future's slots from `first` on: the tile by columns, or its diagonal.
template <Scalar T>
void download_tile(const Tile<T>& tile, const HostFuture<T>& future, Index first);
template <Scalar T>
void download_diagonal(const Tile<T>& tile, const HostFuture<T>& future, Index first);

// One after the other, for many small tiles. Neighbours that share a memory share a task.
template <Scalar T>
void download_diagonals(const TileList<T>& squares, const HostFuture<T>& future, Index first = 0);

}  // namespace tessera::detail

// Moves a tile's entries between the caller's memory and wherever the tile lives.
#pragma once

#include <functional>

#include "codelets/shared_array.hpp"
#include "runtime/graph/host_future.hpp"
#include "tessera/matrix.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

template <class T>
using HostAccess = std::function<void(HostArray<T>)>;

// Hands the callback a column-major array that stands for the tile. With `write` it sets every entry.
template <Scalar T>
void access_tile(const Tile<T>& tile, Mode mode, Threads threads, const HostAccess<T>& access);

template <Scalar T>
void produce_tile(const Tile<T>& tile, Threads threads, const HostAccess<T>& produce) {
  access_tile(tile, Mode::write, threads, produce);
}

// `change` gets the entries in place, on the calling thread. The tile is seen as it is stored.
template <Scalar T>
void change_tile(const Tile<T>& tile, const HostAccess<T>& change);

// Into the future's slots from `first` on: the tile by columns, or its diagonal.
template <Scalar T>
void download_tile(const Tile<T>& tile, const HostFuture<T>& future, Index first);
template <Scalar T>
void download_diagonal(const Tile<T>& tile, const HostFuture<T>& future, Index first);

// A column of tiles in one memory, from and to one column-major array.
template <Scalar T>
void upload_column(const SharedArray<T>& values, const TileList<T>& tiles);
template <Scalar T>
void download_column(const TileList<T>& tiles, const HostFuture<T>& future);

// One after the other, for many small tiles. Neighbours that share a memory share a task.
template <Scalar T>
void download_diagonals(const TileList<T>& squares, const HostFuture<T>& future, Index first = 0);

}  // namespace tessera::detail

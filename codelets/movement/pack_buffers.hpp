// Packs and unpacks the pack buffers that travel between the callers' arrays and tiles.
#pragma once

#include <vector>

#include "codelets/movement/piece.hpp"
#include "runtime/graph/host_future.hpp"
#include "tessera/layout.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// This rank's array. Only its orientation, address and leading dimension count.
template <class Element>
struct CallerArray {
  Block<Element> entries;
  Memory memory = Memory::host;
  int gpu = 0;  // among the rank's own
};

// Pieces of the same columns, one above the other.
template <Scalar T>
struct PackBuffer {
  std::vector<Piece> pieces;
  Tile<T> contents;
};

// A HostFuture without values, which tells when the tasks that were given it have ended.
using Receipt = HostFuture<char>;

// From the array of the rank where the pack buffer lives.
template <Scalar T>
void pack_array(const CallerArray<const T>& array, const PackBuffer<T>& buffer);

template <Scalar T>
void unpack_to_array(const PackBuffer<T>& buffer, int rank, const CallerArray<T>& array,
                     const Receipt& receipt);

// Without a pack buffer, for whole tiles on the device that has the array.
template <Scalar T>
void array_to_tiles(const CallerArray<const T>& array, const std::vector<Piece>& pieces,
                    const std::vector<Tile<T>>& tiles, bool overwrites);

template <Scalar T>
void tiles_to_array(const std::vector<Tile<T>>& tiles, const std::vector<Piece>& pieces,
                    const CallerArray<T>& array);

// Sums up the fingerprints of each column of that rank's array, which is on a GPU and has its sizes set.
template <Scalar T>
void fingerprint_array(Graph& graph, int rank, const CallerArray<const T>& array, Band band,
                       const HostFuture<ColumnSummary>& future);

// The tiles have one owner, and the pack buffers hold all that is to be copied of them.
template <Scalar T>
void pack_tiles(const std::vector<Tile<T>>& tiles, const std::vector<PackBuffer<T>>& buffers);

template <Scalar T>
void unpack_to_tiles(const std::vector<PackBuffer<T>>& buffers, const std::vector<Tile<T>>& tiles,
                     bool overwrites, const Receipt& receipt);

}  // namespace tessera::detail

// Packs and unpacks the parcels that travel between the callers' arrays and tiles.
#pragma once

#include <vector>

#include "codelets/movement/piece.hpp"
#include "runtime/graph/reply.hpp"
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
struct Parcel {
  std::vector<Piece> pieces;
  Tile<T> contents;
};

// A Reply without values, which tells when the tasks that were given it have ended.
using Receipt = Reply<char>;

// From the array of the rank where the parcel is at home.
template <Scalar T>
void pack_array(const CallerArray<const T>& array, const Parcel<T>& parcel);

template <Scalar T>
void unpack_to_array(const Parcel<T>& parcel, int rank, const CallerArray<T>& array, const Receipt& receipt);

// Sums up the fingerprints of each column of that rank's array, which is on a GPU and has its sizes set.
template <Scalar T>
void fingerprint_array(Graph& graph, int rank, const CallerArray<const T>& array, Band band,
                       const Reply<ColumnSummary>& reply);

// The tiles have one home, and the parcels hold all that is to be copied of them.
template <Scalar T>
void pack_tiles(const std::vector<Tile<T>>& tiles, const std::vector<Parcel<T>>& parcels);

template <Scalar T>
void unpack_to_tiles(const std::vector<Parcel<T>>& parcels, const std::vector<Tile<T>>& tiles,
                     bool overwrites, const Receipt& receipt);

}  // namespace tessera::detail

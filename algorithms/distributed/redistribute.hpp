// Between a matrix and the arrays in which the callers hold it.
#pragma once

#include <vector>

#include "codelets/movement/pack_buffers.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Who holds which entries of a matrix.
struct LocalLayout {
  std::vector<BlockCyclicRange> rows;  // for each row of the callers' grid
  std::vector<BlockCyclicRange> cols;
  // At each place of that grid, by rows. None if it has one place, which every rank takes.
  std::vector<int> ranks;
};

// These submit no more than a few columns of tiles ahead of the work, which bounds the pack buffers' memory.
template <Scalar T>
void distribute(const CallerArray<const T>& array, const LocalLayout& local, const TileView<T>& a, Band band);

template <Scalar T>
void hand_back(const TileView<T>& a, Band band, const LocalLayout& local, const CallerArray<T>& array);

}  // namespace tessera::detail

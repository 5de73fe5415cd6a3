// Copies between tiles and an array in one rank's host memory, by tasks that keep the array alive.
#pragma once

#include <memory>
#include <vector>

#include "tiles/tile.hpp"

namespace tessera::detail {

// A block of a column-major array. Only the rank that runs the task needs to have it.
template <Scalar T>
struct HostRows {
  std::shared_ptr<std::vector<T>> values;
  Position corner;
  Index ld;

  [[nodiscard]] T* column(Index j) const { return values->data() + corner.row + (corner.col + j) * ld; }
};

// At the tile's owner.
template <Scalar T>
void upload_rows(const HostRows<T>& source, const Tile<T>& target);

// For a tile that is seen as it is stored.
template <Scalar T>
void download_rows(Owner place, const Tile<T>& source, const HostRows<T>& target);

}  // namespace tessera::detail

// Between views and the caller's memory.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tessera/matrix.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Every rank passes the same values. They have been read when this returns.
template <Scalar T>
void store(std::type_identity_t<HostArray<const T>> values, const TileView<T>& a);

// Every rank gets the values. Waits for the tasks that write them.
template <Scalar T>
void load(const TileView<T>& a, HostArray<T> values);

// For a view whose diagonal runs through the diagonals of its tiles. Waits, as `load` does.
template <Scalar T>
std::vector<T> load_diagonal(const TileView<T>& a);

// For a whole matrix, and entries that lie in it.
template <Scalar T>
void add_entries(std::span<const Entry<T>> entries, const TileView<T>& a);

}  // namespace tessera::detail

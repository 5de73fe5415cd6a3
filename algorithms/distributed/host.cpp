#include "algorithms/distributed/host.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "codelets/movement/host_transfer.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <class T>
HostArray<T> host_part(HostArray<T> values, Position corner, const Region& shape) {
  return {&values(corner.row, corner.col), shape.rows, shape.cols, values.row_stride, values.col_stride};
}

template <class Source, class T>
void copy_on_host(HostArray<Source> source, HostArray<T> target) {
  for (Index j = 0; j < target.cols; ++j) {
    if (source.row_stride == 1 && target.row_stride == 1) {
      std::copy_n(&source(0, j), target.rows, &target(0, j));
    } else {
      for (Index i = 0; i < target.rows; ++i) target(i, j) = source(i, j);
    }
  }
}

// A few vectors on one GPU go in one piece. Tile by tile, the time would be that of the tasks.
template <Scalar T>
bool goes_in_one_piece(const TileView<T>& a) {
  constexpr Index most_entries = Index{1} << 18;
  const Machine& machine = a.graph().machine();
  const TileStore::Shape& whole = a.store->shape();
  return machine.on_gpu && machine.memories() == 1 && a.tile_cols() == 1 && a.rows > 0 &&
         whole.rows * whole.cols <= most_entries &&
         volume(whole.rows, whole.cols, 16 * sizeof(T)) < static_cast<double>(machine.gpu_memory);
}

}  // namespace

template <Scalar T>
void store(std::type_identity_t<HostArray<const T>> values, const TileView<T>& a) {
  if (goes_in_one_piece(a)) {
    std::vector<T> packed(static_cast<std::size_t>(a.rows * a.cols));
    copy_on_host(values, column_major(packed.data(), a.rows, a.cols));
    return upload_column(SharedArray(std::move(packed)), a.tile_list());
  }
  a.for_each_tile([&](const Tile<T>& tile, Position corner) {
    produce_tile<T>(tile, Threads::caller,
                    [&](HostArray<T> target) { copy_on_host(host_part(values, corner, tile), target); });
  });
}
TESSERA_INSTANTIATE(store);

// A column of tiles at a time, which bounds the memory.
template <Scalar T>
void load(const TileView<T>& a, HostArray<T> values) {
  if (goes_in_one_piece(a)) {
    HostFuture<T> future(a.graph(), a.rows * a.cols);
    download_column(a.tile_list(), future);
    return copy_on_host(column_major(future.get().data(), a.rows, a.cols), values);
  }
  for (Index j = 0; j < a.tile_cols(); ++j) {
    const TileView<T> column = a.column(j);
    HostFuture<T> future(a.graph(), column.rows * column.cols);
    column.for_each_tile(
        [&](const Tile<T>& tile, Position corner) { download_tile(tile, future, corner.row * column.cols); });
    const std::vector<T> tiles = future.get();
    column.for_each_tile([&](const Tile<T>& tile, Position corner) {
      copy_on_host(column_major(tiles.data() + corner.row * column.cols, tile.rows, tile.cols),
                   host_part(values, {corner.row, a.corner(0, j).col}, tile));
    });
  }
}
TESSERA_INSTANTIATE(load);

template <Scalar T>
std::vector<T> load_diagonal(const TileView<T>& a) {
  HostFuture<T> future(a.graph(), square(a).rows);
  a.for_each_tile([&](const Tile<T>& tile, Position corner) { download_diagonal(tile, future, corner.row); },
                  Band::diagonal());
  return future.get();
}
TESSERA_INSTANTIATE(load_diagonal);

template <Scalar T>
void add_entries(std::span<const Entry<T>> entries, const TileView<T>& a) {
  const Index tile = a.tile();
  std::map<std::pair<Index, Index>, std::vector<const Entry<T>*>> by_tile;
  for (const Entry<T>& entry : entries) by_tile[{entry.row / tile, entry.col / tile}].push_back(&entry);
  for (const auto& [index, list] : by_tile) {
    change_tile<T>(a(index.first, index.second), [&](HostArray<T> values) {
      for (const Entry<T>* entry : list) values(entry->row % tile, entry->col % tile) += entry->value;
    });
  }
}
TESSERA_INSTANTIATE(add_entries);

}  // namespace tessera::detail

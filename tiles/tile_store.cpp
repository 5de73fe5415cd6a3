#include "tiles/tile_store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/memory/usage.hpp"
#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

Index fastest_tile(const Machine& machine, double n) {
  const double side = std::sqrt(static_cast<double>(machine.devices));
  if (machine.on_gpu) {
    // A small matrix is one vendor call. Products reach a GPU's full rate from 2048 on.
    if (machine.devices == 1) return n <= 4096 ? 4096 : 2048;
    // The time of a panel that spans ranks grows with the tile, as its squares travel in turn.
    return n >= (machine.grid.rows > 1 ? 24000 : 12000) * side ? 2048 : 1024;
  }
  // Enough tiles to keep every worker busy while a panel runs. Beyond 384, products gain no more.
  constexpr Index step = 64;
  return std::clamp<Index>(static_cast<Index>(n / (8 * side)) / step * step, 2 * step, 6 * step);
}

}  // namespace

Index default_tile(const Machine& machine, Index rows, Index cols, Index entry_bytes) {
  if (machine.tile > 0) return machine.tile;
  const auto n = static_cast<double>(std::max(rows, cols));
  Index tile = fastest_tile(machine, n);
  // A matrix that is larger than a GPU passes through it a few columns of tiles at a time. Otherwise the most
  // that a rank needs beside its share is a panel that it has to gather, and a copy to work on.
  constexpr double streaming_columns = 6;
  constexpr double gathered_columns = 2.5;
  constexpr Index smallest = 64;
  const double share = n * n * static_cast<double>(entry_bytes) / static_cast<double>(machine.memories());
  const auto crowds = [&](Index width) {
    const double column = n * static_cast<double>(width * entry_bytes);
    return streaming_columns * column > static_cast<double>(machine.gpu_memory) &&
           share + gathered_columns * column > static_cast<double>(machine.gpu_allowance);
  };
  const Index shorter = std::min(rows, cols);
  while (machine.on_gpu && tile > smallest && shorter > smallest && crowds(std::min(tile, shorter)))
    tile /= 2;
  // The tiles of a very long and thin matrix would be too little work for a task each.
  constexpr double enough_tiles = 32;
  const double most_bytes = std::min(0x1p27, static_cast<double>(machine.gpu_memory) / 64);
  while (tile < largest_tile && n > enough_tiles * static_cast<double>(tile * machine.devices) &&
         volume(2 * tile, shorter, entry_bytes) <= most_bytes)
    tile *= 2;
  return tile;
}

namespace {

Index memory_left(const Graph& graph, double wanted) {
  // Asking the system takes as long as a small factorization.
  constexpr double trifle = 4 << 20;
  const Machine& machine = graph.machine();
  const Index reserved = graph.budget().bytes;
  Index left = machine.memory - reserved;
  if (wanted > trifle && !machine.is_model() && machine.is_in_grid(graph.comm().rank())) {
    const Index untouched = std::max<Index>(reserved - memory_usage().host.level(), 0);
    const Index on_gpus = machine.gpus_per_rank * machine.gpu_memory - reserved;
    left = std::min(left, std::max({machine.host_room.left() - untouched, on_gpus, Index{0}}));
  }
  return graph.comm().reduce(Reduction::min, left);
}

}  // namespace

bool has_memory(const Graph& graph, double bytes) {
  return bytes <= static_cast<double>(memory_left(graph, bytes));
}

void require_memory(const Graph& graph, double bytes, std::string_view what) {
  const Index free = memory_left(graph, bytes);
  if (bytes <= static_cast<double>(free)) return;
  throw Error(ErrorKind::out_of_memory,
              fmt::format("{} needs {:.0f} bytes ({:.1f} GB) on a rank, which has {:.1f} GB left", what,
                          bytes, bytes / 1e9, static_cast<double>(free) / 1e9));
}

double TileStore::Shape::largest_share(Index length, int ranks) const {
  const auto size = static_cast<double>(tile);
  return std::min(static_cast<double>(length), std::ceil(static_cast<double>(length) / size / ranks) * size);
}

double TileStore::Shape::bytes_on_a_rank(Grid grid) const {
  const auto tiles = [&](Index length) {
    return std::ceil(static_cast<double>(length) / static_cast<double>(tile));
  };
  constexpr double bookkeeping_per_tile = 2 * sizeof(DataHandle);
  return largest_share(rows, grid.rows) * largest_share(cols, grid.cols) * static_cast<double>(entry_bytes) +
         tiles(rows) * tiles(cols) * bookkeeping_per_tile;
}

Index TileStore::Shape::row_and_column_on_a_rank(Grid grid) const {
  return entry_bytes * (static_cast<Index>(largest_share(rows, grid.rows)) * std::min(tile, cols) +
                        static_cast<Index>(largest_share(cols, grid.cols)) * std::min(tile, rows));
}

TileStore::TileStore(Graph& graph, const Shape& shape, Index serial)
    : graph_(graph.shared_from_this()),
      shape_(shape),
      distribution_{graph.machine().grid, graph.machine().grid_ranks},
      serial_(serial),
      tile_rows_(ceil_div(shape.rows, shape.tile)),
      reserved_bytes_(static_cast<Index>(shape.bytes_on_a_rank(graph.machine().grid))),
      data_(static_cast<std::size_t>(tile_rows_ * ceil_div(shape.cols, shape.tile))),
      settled_(std::make_shared<std::vector<char>>(data_.size())) {
  graph_->budget().add(reserved_bytes_, shape.row_and_column_on_a_rank(graph.machine().grid));
}

TileStore::~TileStore() { graph_->budget().remove(reserved_bytes_); }

const std::shared_ptr<DataHandle>& TileStore::data(Index i, Index j) {
  const auto index = static_cast<std::size_t>(i + j * tile_rows_);
  std::shared_ptr<DataHandle>& data = data_[index];
  if (!data) {
    const Index bytes =
        rows_in_tile(i) * std::min(shape_.tile, shape_.cols - j * shape_.tile) * shape_.entry_bytes;
    data = std::make_shared<DataHandle>(*graph_, distribution_.owner({i, j}), bytes, bytes);
    data->settled = {settled_, &(*settled_)[index]};
  }
  return data;
}

bool TileStore::is_settled(Position first, Position last) const {
  for (Index j = first.col; j <= last.col; ++j) {
    const char* column = settled_->data() + j * tile_rows_;
    if (std::memchr(column + first.row, 0, static_cast<std::size_t>(last.row + 1 - first.row)) != nullptr)
      return false;
  }
  return true;
}

}  // namespace tessera::detail

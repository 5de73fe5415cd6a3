// The tiles of one matrix, distributed 2D block-cyclically.
#pragma once

#include <memory>
#include <vector>

#include "runtime/graph/graph.hpp"
#include "tessera/types.hpp"
#include "tiles/distribution.hpp"

namespace tessera::detail {

// Kernels and vendor libraries count a tile's entries in an int.
inline constexpr Index largest_tile = 16384;

// The caller's choice, or else what is fastest on this machine. It depends on the longer side, so a square
// matrix and its right-hand sides get the same, unless a column of tiles would crowd a GPU or be very long.
Index default_tile(const Machine& machine, Index rows, Index cols, Index entry_bytes = sizeof(double));

// Throws `out_of_memory` on every rank if one could not hold this much more. Collective.
void require_memory(const Graph& graph, double bytes, std::string_view what);
[[nodiscard]] bool has_memory(const Graph& graph, double bytes);

class TileStore {
 public:
  struct Shape {
    Index rows;
    Index cols;
    Index tile;
    Index entry_bytes;

    // What the rank with the largest share holds. Sizes that users mistype overflow an integer.
    [[nodiscard]] double bytes_on_a_rank(Grid grid) const;
    // Of one row and one column of tiles.
    [[nodiscard]] Index row_and_column_on_a_rank(Grid grid) const;

   private:
    [[nodiscard]] double largest_share(Index length, int ranks) const;
  };

  // Workspace needs no serial number.
  TileStore(Graph& graph, const Shape& shape, Index serial = 0);
  TileStore(const TileStore&) = delete;
  TileStore& operator=(const TileStore&) = delete;
  ~TileStore();

  [[nodiscard]] Graph& graph() const { return *graph_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Distribution& distribution() const { return distribution_; }
  [[nodiscard]] Index serial() const { return serial_; }
  void set_serial(Index serial) { serial_ = serial; }
  [[nodiscard]] Index rows_in_tile(Index i) const {
    return std::min(shape_.tile, shape_.rows - i * shape_.tile);
  }

  const std::shared_ptr<DataHandle>& data(Index i, Index j);

  // Whether each tile from `first` to `last` has been written, and is held by its owner alone.
  [[nodiscard]] bool is_settled(Position first, Position last) const;

 private:
  std::shared_ptr<Graph> graph_;
  Shape shape_;
  Distribution distribution_;
  Index serial_;
  Index tile_rows_;
  Index reserved_bytes_;
  std::vector<std::shared_ptr<DataHandle>> data_;
  std::shared_ptr<std::vector<char>> settled_;  // beside data_, and kept up to date by the replicas
};

inline Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

}  // namespace tessera::detail

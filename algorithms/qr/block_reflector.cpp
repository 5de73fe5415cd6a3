#include "algorithms/qr/block_reflector.hpp"

#include <algorithm>

#include "algorithms/distributed/reduction.hpp"
#include "codelets/blas/short_sums.hpp"
#include "codelets/lapack/geqrt.hpp"
#include "codelets/lapack/larfb.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The share whose rank gets the sum for a column of tiles. They take turns, which evens out their traffic.
template <Scalar T>
Index summing_share(const TileView<T>& column) {
  const Position tile = column.stored_tile(0, 0);
  const Index turn = (column.transposed ? tile.row : tile.col) / column.col_tiling().period;
  return turn % std::min(column.tile_rows(), column.row_tiling().period);
}

// Adds a rank's part of Xᴴ Y to `sum`.
template <Scalar T>
void add_own_products(Priority priority, const TileList<T>& x, const TileView<T>& y, const Share& share,
                      Sums sums, const Tile<T>& sum) {
  TileList<T> partials;
  for (const std::vector<Index>& run : runs_for_workers(y.graph(), share.tile_rows())) {
    partials.push_back(partials.empty() ? sum : scratch_like(sum, sum.owner()));
    for (const Index i : run) {
      const Tile<T> left = adjoint(x[static_cast<std::size_t>(i)]);
      sums == Sums::in_runs ? add_product_in_runs(priority, left, y(i, 0), partials.back())
                            : gemm(priority, 1, left, y(i, 0), 1, partials.back());
    }
  }
  reduce_to_first(priority, partials);
}

template <Scalar T>
bool is_blank_throughout(const TileList<T>& x, const Share& share) {
  for (Index i = share.first; i < share.end; i += share.period) {
    if (!x[static_cast<std::size_t>(i)].is_blank()) return false;
  }
  return true;
}

// Xᴴ Y in a new tile, for a column of tiles Y. It is blank if all terms are. Each rank sums over its own
// tiles first.
template <Scalar T>
Tile<T> inner_product(Priority priority, const TileList<T>& x, const TileView<T>& y, Sums sums) {
  Graph& graph = y.graph();
  TileList<T> by_rank;
  for (const Share& share : y.shares()) {
    const Owner place = graph.is_among_some_ranks()
                            ? share.owner
                            : cheaper_place(x[static_cast<std::size_t>(share.first)], y(share.first, 0));
    const Tile<T>& sum = by_rank.emplace_back(scratch_tile<T>(graph, place, x[0].cols, y.cols));
    if (!is_blank_throughout(x, share))
      fill_at_owner(sum, [&] { add_own_products(priority, x, y, share, sums, sum); });
  }
  std::ranges::rotate(by_rank, by_rank.begin() + summing_share(y));
  reduce_to_first(priority, by_rank);
  return by_rank[0];
}

// The products with a narrow H are too short for a task each, as long as columns keep all devices busy.
template <Scalar T>
bool suits_whole_columns(const BlockReflector<T>& h, const TileView<T>& c) {
  return 4 * h.t.cols <= c.tile() && c.row_tiling().period == 1 &&
         c.tile_cols() >= c.graph().machine().devices && std::ranges::none_of(h.v, &Tile<T>::is_blank);
}

}  // namespace

template <Scalar T>
BlockReflector<T> block_reflector(Priority priority, const TileView<T>& panel, const Tile<T>& t,
                                  Neighbours neighbours) {
  // A copy of part of a tile travels lighter, and lets the rest of the tile change meanwhile.
  const bool copies_parts = neighbours == Neighbours::changing || 4 * panel.cols < panel.tile();
  BlockReflector<T> h{{}, t};
  panel.for_each_tile([&](const Tile<T>& packed, Position corner) {
    const bool below_triangle = corner.row >= panel.cols;
    if (below_triangle && (packed.is_whole() || !copies_parts)) return h.v.push_back(packed);
    h.v.push_back(scratch_tile<T>(panel.graph(), packed.owner(), packed.rows, packed.cols));
    if (!below_triangle || !packed.is_blank()) unpack_reflectors(priority, packed, corner.row, h.v.back());
  });
  return h;
}
TESSERA_INSTANTIATE(block_reflector);

template <Scalar T>
void reflect(const Due& due, Op op, const BlockReflector<T>& h, const TileView<T>& c, Sums sums) {
  if (sums == Sums::fast && suits_whole_columns(h, c)) {
    for (Index j = 0; j < c.tile_cols(); ++j)
      larfb(due(0, j), h.v, with_op(op, h.t), c.column(j).tile_list());
    return;
  }
  std::vector<Destination> summing;
  summing.reserve(static_cast<std::size_t>(c.tile_cols()));
  for (Index j = 0; j < c.tile_cols(); ++j)
    summing.push_back({c.owner(summing_share(c.column(j)), j), due(0, j)});
  const TrailingUpdate<T> update(due, h.v, c, general_product<T>(-1));
  c.graph().broadcast(*h.t.data, summing, Broadcast::binomial);
  update.apply(c, [&](Index j) {
    const Tile<T> projected = inner_product(due(0, j), h.v, c.column(j), sums);
    Tile<T> weights = scratch_like(projected, projected.owner());
    gemm(due(0, j), 1, with_op(op, h.t), projected, 1, weights);
    return weights;
  });
}
TESSERA_INSTANTIATE(reflect);

}  // namespace tessera::detail

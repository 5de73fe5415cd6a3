#include "algorithms/qr/block_reflector.hpp"

#include <map>

#include "codelets/blas/gemm.hpp"
#include "codelets/blas/short_sums.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/lapack/geqrt.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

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
void reflect(Priority priority, Op op, const BlockReflector<T>& h, const TileView<T>& c, Sums sums) {
  for (Index j = 0; j < c.tile_cols(); ++j) {
    const TileColumn<T> column = c.column(j).tile_list();
    const Tile<T> projected = inner_product(priority, h.v, column, sums);
    const Tile<T> weights = scratch_tile<T>(c.graph(), projected.owner(), projected.rows, projected.cols);
    gemm(priority, 1, with_op(op, h.t), projected, 1, weights);
    for (std::size_t i = 0; i < column.size(); ++i) gemm(priority, -1, h.v[i], weights, 1, column[i]);
  }
}
TESSERA_INSTANTIATE(reflect);

template <Scalar T>
Tile<T> inner_product(Priority priority, const TileColumn<T>& x, const TileColumn<T>& y, Sums sums) {
  TileColumn<T> partials;
  for (const std::vector<std::size_t>& group : local_groups(y)) {
    partials.push_back(scratch_tile<T>(y[0].graph(), y[group[0]].owner(), x[0].cols, y[0].cols));
    for (const std::size_t i : group) {
      if (sums == Sums::in_runs) {
        add_product_in_runs(priority, adjoint(x[i]), y[i], partials.back());
      } else {
        gemm(priority, 1, adjoint(x[i]), y[i], 1, partials.back());
      }
    }
  }
  for (std::size_t gap = 1; gap < partials.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < partials.size(); i += 2 * gap)
      geadd(priority, 1, partials[i + gap], 1, partials[i]);
  }
  return partials[0];
}
TESSERA_INSTANTIATE(inner_product);

template <Scalar T>
std::vector<std::vector<std::size_t>> local_groups(const TileColumn<T>& column) {
  constexpr std::size_t tiles_for_a_core = 16;
  const bool on_gpu = column[0].graph().machine().on_gpu;
  std::map<int, std::vector<std::size_t>> by_rank;
  for (std::size_t i = 0; i < column.size(); ++i) by_rank[column[i].owner().rank].push_back(i);

  std::vector<std::vector<std::size_t>> groups;
  for (const auto& [rank, positions] : by_rank) {
    const std::size_t count = on_gpu ? 1 : std::max<std::size_t>(positions.size() / tiles_for_a_core, 1);
    const std::size_t first = groups.size();
    groups.resize(first + count);
    for (std::size_t i = 0; i < positions.size(); ++i)
      groups[first + i * count / positions.size()].push_back(positions[i]);
  }
  std::ranges::sort(groups);
  return groups;
}
TESSERA_INSTANTIATE(local_groups);

}  // namespace tessera::detail

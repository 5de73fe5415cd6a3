#include "algorithms/qr/panel.hpp"

#include <ranges>

#include "codelets/blas/trsm.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/lapack/geqrt.hpp"
#include "codelets/lapack/reconstruct.hpp"
#include "codelets/movement/panel.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
Tile<T> square_beside(const Tile<T>& tile) {
  return scratch_tile<T>(tile.graph(), tile.owner(), tile.cols, tile.cols);
}

template <Scalar T>
Tile<T> copy_of_triangle(Priority priority, const TileColumn<T>& packed) {
  Tile<T> r = square_beside(packed[0]);
  Index row = 0;
  for (auto source = packed.begin(); row < r.rows; row += source++->rows) {
    const Index rows = std::min(source->rows, r.rows - row);
    geadd(priority, 1, part(*source, 0, 0, rows, r.cols), 0, part(r, row, 0, rows, r.cols),
          Band::upper().from(row, 0));
  }
  return r;
}

// The tree does twice the arithmetic, which pays where several leaves are each far taller than wide.
template <Scalar T>
std::vector<TileColumn<T>> leaves_worth_a_tree(const TileColumn<T>& tiles) {
  constexpr Index least_aspect = 6;
  std::vector<TileColumn<T>> leaves;
  for (const std::vector<std::size_t>& group : local_groups(tiles)) {
    TileColumn<T>& leaf = leaves.emplace_back();
    for (const std::size_t i : group) leaf.push_back(tiles[i]);
    if (stacked_rows(leaf) < least_aspect * tiles[0].cols) return {};
  }
  if (leaves.size() == 1) leaves.clear();
  return leaves;
}

// Overwrites the leaves with an explicit Q, and returns R. Their triangles, in pairs, are the leaves of the
// next level, whose Q then takes the triangles' place and multiplies this level's.
template <Scalar T>
Tile<T> orthonormalize_by_tree(Priority priority, const std::vector<TileColumn<T>>& leaves) {
  TileColumn<T> factors;
  TileColumn<T> triangles;
  std::vector<TileColumn<T>> pairs(std::max<std::size_t>(leaves.size() / 2, 1));
  for (const TileColumn<T>& leaf : leaves) {
    geqrt(priority, leaf, factors.emplace_back(square_beside(leaf[0])));
    triangles.push_back(copy_of_triangle(priority, leaf));
    pairs[std::min((triangles.size() - 1) / 2, pairs.size() - 1)].push_back(triangles.back());
  }

  Tile<T> r = triangles[0];
  if (leaves.size() > 1) {
    r = orthonormalize_by_tree(priority, pairs);
  } else {
    triangles[0] = square_beside(r);
    laset(priority, 1, triangles[0], Band::diagonal());
  }
  for (std::size_t i = 0; i < leaves.size(); ++i)
    expand_reflectors(priority, leaves[i], factors[i], triangles[i]);
  return r;
}

}  // namespace

template <Scalar T>
BlockReflector<T> factor_panel(Priority priority, const TileView<T>& panel) {
  TileColumn<T> tiles;
  panel.for_each_tile([&](const Tile<T>& tile, Position corner) {
    if (corner.row < panel.cols || !tile.is_blank()) tiles.push_back(tile);
  });
  const Tile<T> t = square_beside(tiles[0]);
  if (const std::vector<TileColumn<T>> leaves = leaves_worth_a_tree(tiles); leaves.empty()) {
    geqrt(priority, tiles, t);
  } else {
    const Tile<T> triangle = orthonormalize_by_tree(priority, leaves);
    const Index head = square(panel).tile_rows();
    reconstruct(priority, TileColumn<T>(tiles.begin(), tiles.begin() + head), triangle, t);
    for (const Tile<T>& tile : tiles | std::views::drop(head))
      trsm(priority, Side::right, upper(triangle), tile);
  }
  return block_reflector(priority, panel, t, Neighbours::changing);
}
TESSERA_INSTANTIATE(factor_panel);

}  // namespace tessera::detail

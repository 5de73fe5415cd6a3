#include "algorithms/qr/panel.hpp"

#include <algorithm>
#include <span>

#include "algorithms/distributed/checkpoint.hpp"
#include "algorithms/distributed/reduction.hpp"
#include "codelets/blas/trsm.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/lapack/geqrt.hpp"
#include "codelets/lapack/gram_factor.hpp"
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
Tile<T> copy_of_triangle(Priority priority, const TileList<T>& packed) {
  Tile<T> r = square_beside(packed[0]);
  Index row = 0;
  for (auto source = packed.begin(); row < r.rows; row += source++->rows) {
    const Index rows = std::min(source->rows, r.rows - row);
    geadd(priority, 1, part(*source, 0, 0, rows, r.cols), 0, part(r, row, 0, rows, r.cols),
          Band::upper().from(row, 0));
  }
  return r;
}

// The runs of tiles that are not blank. One that has fewer rows than columns joins another.
template <Scalar T>
std::vector<TileList<T>> leaves_of(const TileView<T>& panel) {
  std::vector<TileList<T>> leaves;
  for (const Share& share : panel.shares()) {
    TileList<T> own;
    for (const Index i : share.tile_rows()) {
      if (panel.corner(i, 0).row < panel.cols || !panel(i, 0).is_blank()) own.push_back(panel(i, 0));
    }
    for (const TileList<T>& run : runs_for_workers(panel.graph(), own)) {
      const bool stands_alone =
          leaves.empty() || std::min(stacked_rows(leaves.back()), stacked_rows(run)) >= panel.cols;
      TileList<T>& leaf = stands_alone ? leaves.emplace_back() : leaves.back();
      leaf.insert(leaf.end(), run.begin(), run.end());
    }
  }
  return leaves;
}

// Within a rank, the tree's doubled arithmetic pays where the leaves are far taller than wide.
template <Scalar T>
bool is_worth_a_tree(const std::vector<TileList<T>>& leaves) {
  constexpr Index least_aspect = 6;
  return leaves.size() > 1 && std::ranges::all_of(leaves, [](const TileList<T>& leaf) {
           return stacked_rows(leaf) >= least_aspect * leaf[0].cols;
         });
}

// Overwrites the leaves with an explicit Q, and returns R. Their triangles, in pairs, are the leaves of the
// next level, whose Q then takes the triangles' place and multiplies this level's.
template <Scalar T>
Tile<T> orthonormalize_by_tree(Priority priority, const std::vector<TileList<T>>& leaves) {
  TileList<T> factors;
  TileList<T> triangles;
  std::vector<TileList<T>> pairs(std::max<std::size_t>(leaves.size() / 2, 1));
  for (const TileList<T>& leaf : leaves) {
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

// The tiles that a panel's factorization changes. Blank ones below its leading square stay blank.
template <Scalar T>
struct PanelTiles {
  explicit PanelTiles(const TileView<T>& panel) {
    panel.for_each_tile([&](const Tile<T>& tile, Position corner) {
      if (corner.row < panel.cols) head.push_back(tile);
      if (corner.row < panel.cols || !tile.is_blank()) all.push_back(tile);
    });
  }

  [[nodiscard]] std::span<const Tile<T>> below_head() const { return std::span(all).subspan(head.size()); }

  TileList<T> all;
  TileList<T> head;  // those of the leading square
};

// Each rank adds up its own leaves first.
template <Scalar T>
Tile<T> summed_gram_matrix(Priority priority, const std::vector<TileList<T>>& leaves) {
  TileList<T> by_rank;
  for (const TileList<T>& leaf : leaves) {
    const Tile<T> gram = gram_of(priority, leaf);
    if (by_rank.empty() || by_rank.back().owner().rank != gram.owner().rank) {
      by_rank.push_back(gram);
    } else {
      geadd(priority, 1, gram, 1, by_rank.back());
    }
  }
  reduce_to_first(priority, by_rank);
  return by_rank[0];
}

// As `try_cholesky_qr` does within a task. Only two sums of Gram matrices and two triangles travel. If it
// fails, it leaves the panel as it was.
template <Scalar T>
bool try_distributed_cholesky_qr(Priority priority, const std::vector<TileList<T>>& leaves,
                                 const PanelTiles<T>& tiles, const Tile<T>& t) {
  const Checkpoint<T> checkpoint(priority, tiles.all);
  HostFuture<int> failures(t.graph(), 2);
  const auto triangle_of = [&](CholeskyQrPass pass, const TileList<T>& solved) {
    const Tile<T> gram = summed_gram_matrix(priority, leaves);
    factor_gram_matrix(priority, pass, gram, failures.slots(static_cast<Index>(pass), 1));
    for (const Tile<T>& tile : solved) trsm(priority, Side::right, adjoint(lower(gram)), tile);
    return adjoint(gram);
  };
  const Tile<T> first = triangle_of(CholeskyQrPass::first, tiles.all);
  const Tile<T> second = triangle_of(CholeskyQrPass::second, tiles.head);
  const Tile<T> r = square_beside(t);
  gemm(priority, 1, second, first, 0, r);
  reconstruct(priority, tiles.head, r, t);

  // One solve finishes the second pass and the reconstruction.
  const Tile<T> both = square_beside(t);
  gemm(priority, 1, r, second, 0, both);
  for (const Tile<T>& tile : tiles.below_head()) trsm(priority, Side::right, upper(both), tile);

  const bool has_failed = std::ranges::max(failures.get_or([](Index /*pass*/) { return 0; })) != 0;
  if (has_failed) checkpoint.restore();
  return !has_failed;
}

template <Scalar T>
void factor_by_tree(Priority priority, const std::vector<TileList<T>>& leaves, const PanelTiles<T>& tiles,
                    const Tile<T>& t) {
  const Tile<T> triangle = orthonormalize_by_tree(priority, leaves);
  reconstruct(priority, tiles.head, triangle, t);
  for (const Tile<T>& tile : tiles.below_head()) trsm(priority, Side::right, upper(triangle), tile);
}

}  // namespace

template <Scalar T>
BlockReflector<T> factor_panel(Priority priority, const TileView<T>& panel, PanelScale scale) {
  const PanelTiles<T> tiles(panel);
  const Tile<T> t = square_beside(tiles.head[0]);
  const std::vector<TileList<T>> leaves = leaves_of(panel);
  const bool spans_ranks = leaves.front()[0].owner().rank != leaves.back()[0].owner().rank;
  if (!spans_ranks && !is_worth_a_tree(leaves)) {
    if (scale == PanelScale::one && std::ssize(tiles.all) == panel.tile_rows())
      return {geqrt_normalized(priority, tiles.all, t), t};
    geqrt(priority, tiles.all, t);
  } else if (!spans_ranks || !try_distributed_cholesky_qr(priority, leaves, tiles, t)) {
    factor_by_tree(priority, leaves, tiles, t);
  }
  return block_reflector(priority, panel, t, Neighbours::changing);
}
TESSERA_INSTANTIATE(factor_panel);

}  // namespace tessera::detail

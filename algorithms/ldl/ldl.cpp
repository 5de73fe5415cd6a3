#include "algorithms/ldl/ldl.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/distributed/panel_driver.hpp"
#include "algorithms/distributed/permute_symmetric.hpp"
#include "algorithms/ldl/deferred_moves.hpp"
#include "algorithms/ldl/distributed_panel.hpp"
#include "codelets/blas/gemmt.hpp"
#include "codelets/ldl/block_diagonal.hpp"
#include "codelets/ldl/sytrf.hpp"
#include "codelets/ldl/sytrf_nopiv.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

Permutation unpermuted(Index n) { return permutation_from_pivots({}, n); }

// A = A − L (L D)ᴴ. L has a tile for each row of tiles, and L D for each column.
template <Scalar T>
void subtract_pivots(const Due& due, Symmetry symmetry, const TileList<T>& left, TileList<T> right,
                     const TileView<T>& a) {
  for (Tile<T>& ld : right) ld = mirror_of(symmetry, ld);
  const auto on_diagonal = [](Priority priority, const Tile<T>& l, const Tile<T>& w, const Tile<T>& c) {
    gemmt(priority, -1, l, w, c);
  };
  TrailingUpdate<T>(due, left, a, {general_product<T>(-1).general, on_diagonal}).apply(right);
}

// Up to the edge of a tile: the columns that were delayed, and usually the next column of tiles.
Index panel_width(const Tiling& columns) {
  const Index narrowest = std::max<Index>(2, columns.tile * 3 / 4);
  return columns.start(columns.containing(narrowest - 1) + 1);
}

// Its panels depend on the pivots, and its swaps need all of the trailing matrix, so it has a loop of its
// own.
template <Scalar T>
class PivotedLdl {
 public:
  PivotedLdl(Symmetry symmetry, const TileView<T>& a)
      : symmetry_(symmetry), a_(a), pivots_{unpermuted(a.rows), {}} {}

  LdlPivots<T> factor() && {
    for (; done() < a_.rows; ++step_) {
      const TileView<T> panel = part(rest(), 0, 0, rest().rows, panel_width(rest().col_tiling()));
      const auto [found, wanted] = eliminate(panel);
      panel.release_remote_copies();
      reorder_rows_of_l(found.order);
      pivots_.d.insert(pivots_.d.end(), found.d.begin(), found.d.end());

      if (!wanted.empty()) {
        const Permutation permutation =
            permutation_from_pivots(pivots_bringing_forward(wanted, rest().rows), rest().rows);
        permute_symmetric(critical(step_), symmetry_, permutation, rest());
        reorder_rows_of_l(permutation);
      }
      a_.graph().progress().elimination_milestone("LDL", done(), a_.rows);
    }
    moves_of_l_.apply({step_}, a_);
    return std::move(pivots_);
  }

 private:
  [[nodiscard]] Index done() const { return std::ssize(pivots_.d); }
  [[nodiscard]] TileView<T> rest() const {
    return part(a_, done(), done(), a_.rows - done(), a_.rows - done());
  }

  PanelOutcome<T> eliminate(const TileView<T>& panel) {
    if (panel.row_tiling().period > 1 && panel.rows > panel.cols) {
      if (std::optional<LdlPivots<T>> found = try_distributed_panel(critical(step_), symmetry_, panel)) {
        update_from(std::ssize(found->d), panel, found->d);
        return {*std::move(found), {}};
      }
    }
    PanelOutcome<T> outcome = sytrf(critical(step_), symmetry_, panel, done());
    update_from(panel.cols, panel, outcome.pivots.d);
    return outcome;
  }

  // Updates the columns from the panel's column `first` on.
  void update_from(Index first, const TileView<T>& panel, const std::vector<PivotColumn<T>>& pivots) {
    if (pivots.empty()) return;
    const SharedArray d(pivots);
    const TileView<T> l = part(panel, first, 0, panel.rows - first, d.size());
    TileList<T> left;
    TileList<T> right;
    for (Index i = 0; i < l.tile_rows(); ++i) {
      const UpdateFactors<T> row = update_factors(critical(step_), symmetry_, l.row(i).tile_list(), d);
      left.push_back(row.l);
      right.push_back(row.ld);
    }
    const Index delayed_tiles = part(panel, 0, first, 1, panel.cols - first).tile_cols();
    const auto due = [&](Index /*i*/, Index j) {
      return lookahead(step_, step_ + 1 + std::max<Index>(j - delayed_tiles, 0));
    };
    subtract_pivots(due, symmetry_, left, std::move(right), part(rest(), first, first, l.rows, l.rows));
  }

  // Lets P and the finished columns follow a permutation of the first rows that remain.
  void reorder_rows_of_l(const Permutation& permutation) {
    const Index rows = std::ssize(permutation);
    moves_of_l_.add(done(), permutation);
    // Where no row leaves its rank, the moves fill the time that a device waits for panels.
    if (a_.row_tiling().period == 1) moves_of_l_.apply(lookahead(step_, step_ + 1), a_);
    const auto first = pivots_.order.begin() + done();
    const Permutation before(first, first + rows);
    std::ranges::transform(permutation, first, [&](Index i) { return before[static_cast<std::size_t>(i)]; });
  }

  Symmetry symmetry_;
  TileView<T> a_;
  LdlPivots<T> pivots_;
  DeferredMoves moves_of_l_;
  Index step_ = 0;
};

// A task takes a tile's rows, but a 2 × 2 pivot across an edge goes with the tile above.
template <Scalar T>
void solve_block_diagonal(Symmetry symmetry, const std::vector<PivotColumn<T>>& pivots,
                          const TileView<T>& b) {
  const SharedArray d(pivots);
  for (Index first = 0, end = 0; first < b.rows; first = end) {
    end = b.row_tiling().start(b.row_tiling().containing(first) + 1);
    if (pivots[static_cast<std::size_t>(end - 1)].starts_pair()) ++end;
    const TileView<T> rows = part(b, first, 0, end - first, b.cols);
    for (Index j = 0; j < b.tile_cols(); ++j)
      divide_by_pivots(symmetry, d.slice(first, rows.rows), rows.column(j).tile_list());
    rows.release_remote_copies();
  }
}

}  // namespace

template <Scalar T>
LdlPivots<T> factor_ldl(Symmetry symmetry, const TileView<T>& a) {
  return PivotedLdl<T>(symmetry, a).factor();
}
TESSERA_INSTANTIATE(factor_ldl);

template <Scalar T>
LdlPivots<T> factor_ldl_without_pivoting(Symmetry symmetry, const TileView<T>& a) {
  TileList<T> ld;
  const auto factor = [&](Index k, const TileView<T>& panel) {
    sytrf_nopiv(critical(k), symmetry, panel(0, 0), a.corner(k, k).row);
    for (const Tile<T>& tile : panel.from(1, 0).tile_list())
      ld.push_back(solve_for_multipliers(critical(k), symmetry, panel(0, 0), tile));
  };
  const auto update = [&](const Step<T>& step) {
    for (Index j = 0; !step.panel_is_new && j < step.trailing.tile_cols(); ++j)
      ld.push_back(times_diagonal({step.k}, step.panel(j, 0), a(step.k, step.k)));
    subtract_pivots(step.due, symmetry, step.panel.tile_list(), std::exchange(ld, {}), step.trailing);
  };
  factor_by_panels<T>(a, {"LDL", Band::lower(), tile_edges(a.col_tiling(), a.tile_cols()), factor, update});
  LdlPivots<T> pivots{unpermuted(a.rows), {}};
  for (const T entry : load_diagonal(a)) pivots.d.push_back({number(entry), {}});
  return pivots;
}
TESSERA_INSTANTIATE(factor_ldl_without_pivoting);

template <Scalar T>
void solve_ldl(Symmetry symmetry, const TileView<T>& l, const LdlPivots<T>& pivots, const TileView<T>& b) {
  permute_rows(pivots.order, b);
  solve_triangular(unit_lower(l), b);
  solve_block_diagonal(symmetry, pivots.d, b);
  solve_triangular(mirror_of(symmetry, unit_lower(l)), b);
  permute_rows(inverted(pivots.order), b);
}
TESSERA_INSTANTIATE(solve_ldl);

}  // namespace tessera::detail

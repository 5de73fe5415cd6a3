#include "algorithms/ldl/ldl.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/distributed/permute_symmetric.hpp"
#include "codelets/blas/gemmt.hpp"
#include "codelets/ldl/block_diagonal.hpp"
#include "codelets/ldl/sytrf.hpp"
#include "codelets/ldl/sytrf_nopiv.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

Permutation unpermuted(Index n) { return permutation_from_pivots({}, n); }

// A = A − L D Lᴴ, given the factors for each row of tiles.
template <Scalar T>
void subtract_pivots(Index step, Symmetry symmetry, const std::vector<UpdateFactors<T>>& rows,
                     const TileView<T>& a) {
  const auto row = [&](Index i) -> const UpdateFactors<T>& { return rows[static_cast<std::size_t>(i)]; };
  for (Index j = 0; j < a.tile_cols(); ++j) {
    const Priority priority = lookahead(step, step + 1 + j);
    const Tile<T> right = mirror_of(symmetry, row(j).ld);
    gemmt(priority, -1, row(j).l, right, a(j, j));
    for (Index i = j + 1; i < a.tile_rows(); ++i) gemm(priority, -1, row(i).l, right, 1, a(i, j));
  }
}

// Up to the edge of a tile: the columns that were delayed, and usually the next column of tiles.
Index panel_width(const Tiling& columns) {
  const Index narrowest = std::max<Index>(2, columns.tile * 3 / 4);
  return columns.start(columns.containing(narrowest - 1) + 1);
}

// Puts the wanted rows first, and the rows that were there in the places that they leave.
Permutation bringing_forward(const std::vector<Index>& wanted, Index n) {
  Permutation permutation = unpermuted(n);
  Permutation place = permutation;
  std::size_t next = 0;
  for (const Index row : wanted) {
    const auto from = static_cast<std::size_t>(place[static_cast<std::size_t>(row)]);
    place[static_cast<std::size_t>(permutation[next])] = static_cast<Index>(from);
    std::swap(permutation[next++], permutation[from]);
  }
  return permutation;
}

template <Scalar T>
class PivotedLdl {
 public:
  PivotedLdl(Symmetry symmetry, const TileView<T>& a)
      : symmetry_(symmetry), a_(a), pivots_{unpermuted(a.rows), {}} {}

  LdlPivots<T> factor() && {
    for (; done() < a_.rows; ++step_) {
      const TileView<T> panel = part(rest(), 0, 0, rest().rows, panel_width(rest().col_tiling()));
      const auto [found, wanted] = sytrf(critical(step_), symmetry_, panel, done());
      update_beyond(panel, found.d);
      panel.release_remote_copies();
      reorder_rows_of_l(found.order);
      pivots_.d.insert(pivots_.d.end(), found.d.begin(), found.d.end());

      if (!wanted.empty()) {
        const Permutation permutation = bringing_forward(wanted, rest().rows);
        permute_symmetric(critical(step_), symmetry_, permutation, rest());
        reorder_rows_of_l(permutation);
      }
      a_.graph().progress().elimination_milestone("LDL", done(), a_.rows);
    }
    return std::move(pivots_);
  }

 private:
  [[nodiscard]] Index done() const { return std::ssize(pivots_.d); }
  [[nodiscard]] TileView<T> rest() const {
    return part(a_, done(), done(), a_.rows - done(), a_.rows - done());
  }

  void update_beyond(const TileView<T>& panel, const std::vector<PivotColumn<T>>& pivots) {
    if (pivots.empty()) return;
    const SharedArray d(pivots);
    const TileView<T> l = part(panel, panel.cols, 0, panel.rows - panel.cols, d.size());
    std::vector<UpdateFactors<T>> rows;
    rows.reserve(static_cast<std::size_t>(l.tile_rows()));
    for (Index i = 0; i < l.tile_rows(); ++i)
      rows.push_back(update_factors(critical(step_), symmetry_, l.row(i).tile_list(), d));
    subtract_pivots(step_, symmetry_, rows, part(rest(), panel.cols, panel.cols, l.rows, l.rows));
  }

  // Lets P and the finished columns follow a permutation of the first rows that remain.
  void reorder_rows_of_l(const Permutation& permutation) {
    const Index rows = std::ssize(permutation);
    permute_rows(permutation, part(a_, done(), 0, rows, done()), lookahead(step_, step_ + 1));
    const auto first = pivots_.order.begin() + done();
    const Permutation before(first, first + rows);
    std::ranges::transform(permutation, first, [&](Index i) { return before[static_cast<std::size_t>(i)]; });
  }

  Symmetry symmetry_;
  TileView<T> a_;
  LdlPivots<T> pivots_;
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
  const Index n = a.tile_rows();
  for (Index k = 0; k < n; ++k) {
    sytrf_nopiv(critical(k), symmetry, a(k, k), a.corner(k, k).row);
    std::vector<UpdateFactors<T>> rows;
    for (Index i = k + 1; i < n; ++i)
      rows.push_back({a(i, k), solve_for_multipliers(critical(k), symmetry, a(k, k), a(i, k))});
    subtract_pivots(k, symmetry, rows, a.from(k + 1, k + 1));
    a.column(k).release_remote_copies();
    a.graph().progress().elimination_milestone("LDL", k + 1, n);
  }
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

#include "algorithms/lu/lu.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/distributed/slabs.hpp"
#include "codelets/blas/trsm.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Swaps the rows of L by the pivots from row `first` on. A column takes them all at once, so that its rows
// move once, and only those of later steps than its own.
template <Scalar T>
void swap_rows_of_l(const TileView<T>& a, std::span<const Index> pivots, Index first) {
  for (Index left = 0, top = std::max(first, a.corner(1, 0).row); top < std::ssize(pivots);
       left = std::exchange(top, top + a.tile())) {
    const TileView<T> below = part(a, top, left, a.rows - top, top - left);
    permute_rows(permutation_from_pivots(pivots.subspan(static_cast<std::size_t>(top)), below.rows, top),
                 below, {a.tile_cols() + 1});
  }
}

// All of the step needs the panel, so waiting for its pivots holds nothing up.
template <Scalar T>
void append_pivots(HostFuture<Index>& of_panel, const TileView<T>& a, std::vector<Index>& pivots) {
  const Index first = std::ssize(pivots);
  // As in a random matrix, any row from the diagonal down is as likely as another.
  const auto scattered = [&](Index i) { return 1 + i + (first + i) * 2654435761 % (a.rows - first - i); };
  for (const Index pivot : of_panel.get_or(scattered)) pivots.push_back(first + pivot);
}

template <Scalar T>
void apply_lu_step(const TileView<T>& a, Index k, std::span<const Index> pivots, ColumnRange slab,
                   const LuTasks<T>& tasks) {
  const TileView<T> rest = a.from(k, k);
  const Index first = a.rows - rest.rows;
  const auto own =
      pivots.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(square(a(k, k)).rows));
  const RowExchange swaps(permutation_from_pivots(own, rest.rows, first), rest.row_tiling());
  for (Index j = slab.after(k); j < slab.end; ++j) {
    const Priority for_row = j == k + 1 ? critical(k) : lookahead(k, j);
    swaps.apply(for_row, rest.column(j - k));
    trsm(for_row, Side::left, unit_lower(a(k, k)), a(k, j));
    for (Index i = k + 1; i < a.tile_rows(); ++i)
      tasks.subtract_product(lookahead(k, j), a(i, k), a(k, j), a(i, j));
  }
  rest.column(0).release_remote_copies();
  rest.row(0).release_remote_copies();
}

}  // namespace

template <Scalar T>
std::vector<Index> factor_lu(const TileView<T>& a, const LuTasks<T>& tasks) {
  constexpr Index idle_steps = 2;
  std::vector<Index> pivots;
  const Index steps = std::min(a.tile_rows(), a.tile_cols());
  Index swapped = 0;  // the pivots that L has had
  for_each_slab(a, Band::all(), [&](ColumnRange slab) {
    for (Index k = 0; k < std::min(steps, slab.end); ++k) {
      if (k >= slab.first) {
        HostFuture<Index> panel_pivots = tasks.factor_panel(critical(k), a.from(k, k).column(0).tile_list());
        // The last panels leave a device idle. By then no update needs L's rows in their old order.
        if (k + idle_steps == steps && slab.end == a.tile_cols())
          swap_rows_of_l(a, pivots, std::exchange(swapped, std::ssize(pivots)));
        append_pivots(panel_pivots, a, pivots);
        a.graph().progress().elimination_milestone("LU", k, steps);
      }
      apply_lu_step(a, k, pivots, slab, tasks);
    }
  });
  swap_rows_of_l(a, pivots, swapped);
  return pivots;
}
TESSERA_INSTANTIATE(factor_lu);

template <Scalar T>
void solve_lu(const TileView<T>& lu, const Permutation& permutation, Op op, const TileView<T>& b) {
  if (op == Op::none) {
    permute_rows(permutation, b);
    solve_triangular(unit_lower(lu), b);
    solve_triangular(upper(lu), b);
  } else {
    solve_triangular(with_op(op, upper(lu)), b);
    solve_triangular(with_op(op, unit_lower(lu)), b);
    permute_rows(inverted(permutation), b);
  }
}
TESSERA_INSTANTIATE(solve_lu);

// U⁻¹ L⁻¹ P. Permuting last keeps the identity's zeros in whole tiles.
template <Scalar T>
void invert_lu(const TileView<T>& lu, const Permutation& permutation, const TileView<T>& inverse) {
  set_to_identity(inverse);
  solve_triangular(unit_lower(lu), inverse);
  solve_triangular(upper(lu), inverse);
  permute_rows(inverted(permutation), transpose(inverse));
}
TESSERA_INSTANTIATE(invert_lu);

}  // namespace tessera::detail

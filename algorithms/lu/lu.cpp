#include "algorithms/lu/lu.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/distributed/panel_driver.hpp"
#include "algorithms/lu/tournament.hpp"
#include "codelets/blas/trsm.hpp"
#include "codelets/mixed/halves.hpp"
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

// All of the step needs the panel, so waiting for its pivots holds nothing up. `meanwhile` submits other
// work.
template <Scalar T>
std::vector<Index> factor_lu_panel(Index k, const TileView<T>& panel, RowPivoting pivoting,
                                   const WideUpdate<T>& wide_update, const std::function<void()>& meanwhile) {
  if (pivoting == RowPivoting::tournament && panel.shares().size() > 1 && panel.rows > panel.cols) {
    if (std::optional<std::vector<Index>> pivots = try_tournament(critical(k), panel))
      return *std::move(pivots);
  }
  HostFuture<Index> pivots = getrf(critical(k), panel.tile_list(), wide_update);
  meanwhile();
  return pivots.get_or([&](Index j) { return typical_pivot(j, panel.rows); });
}

// Swaps the trailing rows, solves for those of U, and updates the rest.
template <Scalar T, class F>
void apply_lu_step(const Step<T>& step, const Permutation& permutation, const LuProducts<T, F>& products) {
  const TileView<T>& a = step.trailing;
  if (a.is_empty()) return;
  const auto for_u = [&](Index j) { return j == 0 && step.panel_is_new ? critical(step.k) : step.due(0, j); };
  const Tile<T> diagonal = step.panel(0, 0);
  broadcast(diagonal, transpose(a.row(0)), [&](Index j) { return step.due(0, j); });
  TileList<F> l;
  for (const Tile<T>& tile : step.panel.from(1, 0).tile_list())
    l.push_back(products.as_factor(step.due(0, 0), Side::left, tile));

  const RowExchange swaps(permutation, a.row_tiling());
  TrailingUpdate<T, F>(step.due, std::move(l), a.from(1, 0), products.subtract).apply(a, [&](Index j) {
    swaps.apply(for_u(j), a.column(j));
    trsm(for_u(j), Side::left, unit_lower(diagonal), a(0, j));
    return products.as_factor(step.due(0, j), Side::right, a(0, j));
  });
}

}  // namespace

template <Scalar T, class F>
std::vector<Index> factor_lu_by(const TileView<T>& a, RowPivoting pivoting,
                                const LuProducts<T, F>& products) {
  const Index steps = std::min(a.tile_rows(), a.tile_cols());
  std::vector<Index> pivots;
  Index swapped = 0;  // the pivots that L has had
  bool in_last_slab = false;
  const auto factor = [&](Index k, const TileView<T>& panel) {
    // The last panels leave a device idle. By then no update needs L's rows in their old order.
    const auto meanwhile = [&] {
      if (k + 2 == steps && in_last_slab)
        swap_rows_of_l(a, pivots, std::exchange(swapped, std::ssize(pivots)));
    };
    for (const Index pivot : factor_lu_panel(k, panel, pivoting, products.within_a_panel, meanwhile))
      pivots.push_back(a.rows - panel.rows + pivot);
  };
  const auto update = [&](const Step<T>& step) {
    const Index first = a.rows - step.panel.rows;
    const auto own = std::span(pivots).subspan(static_cast<std::size_t>(first),
                                               static_cast<std::size_t>(square(step.panel).rows));
    apply_lu_step(step, permutation_from_pivots(own, step.panel.rows, first), products);
  };
  factor_by_panels<T>(a, {"LU", Band::all(), tile_edges(a.col_tiling(), steps), factor, update,
                          [&](ColumnRange slab) { in_last_slab = slab.end == a.tile_cols(); }});
  swap_rows_of_l(a, pivots, swapped);
  return pivots;
}
template decltype(factor_lu_by<float, Float16>) factor_lu_by<float, Float16>;
template decltype(factor_lu_by<std::complex<float>, Float16>) factor_lu_by<std::complex<float>, Float16>;

template <Scalar T>
std::vector<Index> factor_lu(const TileView<T>& a, RowPivoting pivoting) {
  const auto as_it_is = [](Priority /*priority*/, Side /*side*/, const Tile<T>& tile) { return tile; };
  return factor_lu_by<T, T>(a, pivoting, {as_it_is, general_product<T>(-1)});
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

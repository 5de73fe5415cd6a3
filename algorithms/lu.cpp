#include "algorithms/lu.hpp"

#include <algorithm>
#include <span>

#include "algorithms/copy.hpp"
#include "algorithms/triangular_solve.hpp"
#include "codelets/gemm.hpp"
#include "codelets/getrf.hpp"
#include "codelets/trsm.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Each column of L takes all later swaps at once, so that its rows move once.
template <Scalar T>
void swap_rows_of_l(const TileView<T>& a, std::span<const Index> pivots, Index steps) {
  for (Index k = 0; k + 1 < steps; ++k) {
    const TileView<T> below = a.from(k + 1, k).column(0);
    const Index first = a.rows - below.rows;
    permute_rows(permutation_from_pivots(pivots.subspan(static_cast<std::size_t>(first)), below.rows, first),
                 below, {steps});
  }
}

}  // namespace

template <Scalar T>
std::vector<Index> factor_lu(const TileView<T>& a) {
  std::vector<Index> pivots;
  const Index steps = std::min(a.tile_rows(), a.tile_cols());
  for (Index k = 0; k < steps; ++k) {
    // All of this step needs the panel, so waiting for its pivots holds nothing up.
    const TileView<T> rest = a.from(k, k);
    const std::vector<Index> panel_pivots = getrf(critical(k), rest.column(0).tile_list()).take();
    const RowExchange swaps(permutation_from_pivots(panel_pivots, rest.rows), rest.row_tiling());
    for (const Index pivot : panel_pivots) pivots.push_back(a.corner(k, k).row + pivot);

    for (Index j = k + 1; j < a.tile_cols(); ++j) {
      const Priority for_row = j == k + 1 ? critical(k) : feeds(k, j);
      swaps.apply(for_row, rest.column(j - k));
      trsm(for_row, Side::left, unit_lower(a(k, k)), a(k, j));
      for (Index i = k + 1; i < a.tile_rows(); ++i) gemm(feeds(k, j), -1, a(i, k), a(k, j), 1, a(i, j));
    }
    rest.column(0).release_remote_copies();
    rest.row(0).release_remote_copies();
    a.graph().progress().elimination_milestone("LU", k + 1, steps);
  }
  swap_rows_of_l(a, pivots, steps);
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

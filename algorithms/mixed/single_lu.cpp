#include "algorithms/mixed/single_lu.hpp"

#include <functional>

#include "algorithms/lu/lu.hpp"
#include "algorithms/lu/tournament.hpp"
#include "algorithms/mixed/columns.hpp"
#include "codelets/mixed/inverse.hpp"
#include "codelets/mixed/tensor_cores.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
std::vector<Index> factor_on_tensor_cores(const TileView<T>& a) {
  using Updates = TensorCoreUpdates<T>;
  // The entries of an orthogonal matrix, which are the worst that is common, grow about n times.
  const Updates updates(a.row_tiling().period == 1 ? 2 : largest_tournament_multiplier,
                        4 * static_cast<double>(a.rows));
  return factor_lu_by<T, Float16>(a, RowPivoting::tournament,
                                  {std::bind_front(&Updates::halves_of, &updates),
                                   {std::bind_front(&Updates::subtract_product, &updates)},
                                   updates.within_a_panel()});
}

template <Scalar T>
Permutation factor_fastest(const TileView<T>& a) {
  return permutation_from_pivots(a.graph().machine().on_gpu ? factor_on_tensor_cores(a) : factor_lu(a),
                                 a.rows);
}

// Solves for tile row k of X, and takes its multiples from rows [first, end) of B.
template <Scalar T>
void substitute_tile_row(Index step, const TileView<Single<T>>& a, const Tile<T>& inverse, Index k,
                         Index first, Index end, const TileView<T>& b, const TileView<T>& x) {
  for (Index j = 0; j < b.tile_cols(); ++j)
    multiply_stack<T, T>(critical(step), 1, {inverse}, b(k, j), 0, {x(k, j)});
  multiply_column(critical(step), -1, a.tiles(first, end, k, k + 1), x.row(k), 1,
                  b.tiles(first, end, 0, b.tile_cols()));
}

}  // namespace

template <Scalar T>
SingleLu<T>::SingleLu(const TileView<Single<T>>& a)
    : factors_(a), permutation_(factor_fastest(a), a.row_tiling()) {
  for (Index k = 0; k < a.tile_rows(); ++k)
    lower_inverses_.push_back(inverse_in_double<T>(critical(0), unit_lower(a(k, k))));
  for (Index k = 0; k < a.tile_rows(); ++k)
    upper_inverses_.push_back(inverse_in_double<T>(critical(0), upper(a(k, k))));
}

template <Scalar T>
void SingleLu<T>::solve(const TileView<T>& b, const TileView<T>& work) const {
  permutation_.apply(critical(0), b);
  const Index n = b.tile_rows();
  for (Index k = 0; k < n; ++k)
    substitute_tile_row(k, factors_, lower_inverses_[static_cast<std::size_t>(k)], k, k + 1, n, b, work);
  for (Index k = n - 1; k >= 0; --k)
    substitute_tile_row(2 * n - k, factors_, upper_inverses_[static_cast<std::size_t>(k)], k, 0, k, work, b);
}

template class SingleLu<double>;
template class SingleLu<std::complex<double>>;

}  // namespace tessera::detail

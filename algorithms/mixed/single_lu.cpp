#include "algorithms/mixed/single_lu.hpp"

#include <functional>
#include <memory>

#include "algorithms/lu.hpp"
#include "algorithms/mixed/columns.hpp"
#include "codelets/mixed/inverse.hpp"
#include "codelets/mixed/tensor_cores.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
LuTasks<T> on_tensor_cores(const TileView<T>& a) {
  using Updates = TensorCoreUpdates<T>;
  // A step uses each tile of L again and again, and the tiles of U one after another. The entries of an
  // orthogonal matrix, which are the worst that is common, grow about n times.
  const typename Updates::Factors of_l{.largest = 2, .kept = static_cast<std::size_t>(a.tile_rows())};
  const typename Updates::Factors of_u{.largest = 4 * static_cast<double>(a.rows), .kept = 1};
  const auto updates = std::make_shared<Updates>(of_l, of_u);
  return {std::bind_front(&Updates::factor_panel, updates),
          std::bind_front(&Updates::subtract_product, updates)};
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
    : factors_(a), permutation_(factor_and_invert(), a.row_tiling()) {}

template <Scalar T>
Permutation SingleLu<T>::factor_and_invert() {
  using Tasks = LuTasks<Single<T>>;
  Tasks tasks = factors_.graph().machine().on_gpu ? on_tensor_cores(factors_) : Tasks{};
  // The inverses fill the time in which the last panels leave a device idle.
  const Priority last{factors_.tile_rows()};
  tasks.factor_panel = [&, factor_panel = tasks.factor_panel](Priority priority, const auto& panel) {
    const Reply<Index> pivots = factor_panel(priority, panel);
    lower_inverses_.push_back(inverse_in_double<T>(last, unit_lower(panel.front())));
    upper_inverses_.push_back(inverse_in_double<T>(last, upper(panel.front())));
    return pivots;
  };
  return permutation_from_pivots(factor_lu(factors_, tasks), factors_.rows);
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

#include "codelets/lapack/choose_pivots.hpp"

#include <algorithm>

#include "codelets/blas/trsm.hpp"
#include "codelets/entrywise/columns.hpp"
#include "codelets/lapack/getrf.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void choose_pivot_rows(Priority priority, const TileList<T>& players, Winners kept, const Tile<T>& winners,
                       const HostFuture<int>::Slots& rows) {
  submit(
      {"choose pivots",
       priority,
       {},
       panel_work(players, 1, 1).by({0.48, getrf_kernel.step_seconds, getrf_kernel.step_load})},
      [kept](auto& worker, const auto& blocks, Block<T> target, std::span<int> slots) {
        const Block<T> a = stack(worker, blocks);
        const std::vector<Index> chosen = pivot_rows_by_getrf(worker, a);
        std::ranges::transform(chosen, slots.begin(), [](Index row) { return static_cast<int>(row); });
        if (kept == Winners::factorized) return copy_block(worker, square(a), target);
        stack_into(worker, blocks, a);
        pick_rows(worker, worker.template upload<Index>(chosen), a, target);
      },
      read(players), write(winners), rows);
}
TESSERA_INSTANTIATE(choose_pivot_rows);

template <Scalar T>
void solve_for_bounded_multipliers(Priority priority, const Tile<T>& factors, const TileList<T>& a,
                                   double bound, const HostFuture<int>::Slots& has_failed) {
  submit(
      {"multipliers", priority, {}, stacked_solve_work(a)},
      [bound](auto& worker, Input<T> factors_block, const auto& blocks, std::span<int> slot) {
        with_stacked(worker, blocks, [&](Block<T> l) {
          trsm(worker, Side::right, upper(factors_block), l);
          slot[0] = std::ranges::max(column_sizes(worker, l)) > bound ? 1 : 0;
        });
      },
      read(factors), update(a), has_failed);
}
TESSERA_INSTANTIATE(solve_for_bounded_multipliers);

}  // namespace tessera::detail

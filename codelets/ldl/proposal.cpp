#include "codelets/ldl/proposal.hpp"

#include <algorithm>

#include "codelets/ldl/threshold_pivoting.hpp"
#include "codelets/movement/lower_tiles.hpp"
#include "codelets/movement/packed.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
Proposal<T> propose_pivots(Priority priority, Symmetry symmetry, const TileView<T>& leading,
                           const TileList<T>& sample, Owner place) {
  // This leaves a margin for the rows that are not in the sample, and still passes complete pivoting's
  // own 2.79.
  constexpr double largest_in_the_sample = 2.8;
  Graph& graph = leading.graph();
  const Index width = leading.cols;
  Proposal<T> proposal{{graph, width},
                       scratch_tile<T>(graph, place, width, width),
                       scratch_tile<T>(graph, place, width, width)};
  TileList<T> tiles;
  const LowerTiles triangle(leading, tiles);
  for (Tile<T>& tile : tiles) tile = packed_for(place, tile, priority);
  TileList<T> stacked = sample;
  stacked.push_back(proposal.factors);

  submit(
      {"propose pivots", priority, place,
       panel_work(stacked, 1, 2).by({0.17, sytrf_kernel.step_seconds, sytrf_kernel.step_load})},
      [=](auto& worker, const auto& square_blocks, const auto& sample_blocks, Block<T> factors,
          Block<T> reordered, auto slots) {
        const Index rows = width + stacked_rows(sample_blocks);
        const Block<T> a = aligned_scratch<T>(worker, rows, width);
        const Block<T> result = aligned_scratch<T>(worker, rows, width);
        triangle.join_into(worker, square_blocks, square(a));
        stack_into(worker, sample_blocks, part(a, width, 0, rows - width, width));
        const PanelOutcome<T> outcome{
            ThresholdPivoting(worker, symmetry, largest_in_the_sample, a, result).factor(), {}};
        FutureOutcome<T>::fill(slots, outcome);

        copy_block(worker, square(result), factors);
        const Index* order = worker.template upload<Index>(outcome.pivots.order);
        pick_rows(worker, order, a, square(result));
        pick_columns(worker, order, square(result), reordered);
      },
      read(tiles), read(sample), write(proposal.factors), write(proposal.reordered),
      proposal.outcome.slots());
  return proposal;
}
TESSERA_INSTANTIATE(propose_pivots);

template <Scalar T>
void try_pivots(Priority priority, Symmetry symmetry, const Tile<T>& factors, const SharedArray<Index>& order,
                const SharedArray<PivotColumn<T>>& d, const TileList<T>& given, const TileList<T>& proposed,
                const HostFuture<Index>::Slots& passing) {
  submit(
      {"multipliers", priority, {}, stacked_solve_work(given)},
      [=](auto& worker, Input<T> factors_block, const auto& sources, const auto& targets,
          std::span<Index> slot) {
        const Block<T> rows = scratch_block<T>(worker, stacked_rows(sources), order.size());
        const Index* columns = order.on(worker);
        for (Index top = 0; const Input<T>& source : sources) {
          pick_columns(worker, columns, source, part(rows, top, 0, source.rows, rows.cols));
          top += source.rows;
        }
        const Block<T> l = column_range(rows, 0, d.size());
        trsm(worker, Side::right, mirror_of(symmetry, unit_lower(column_range(factors_block, 0, l.cols))), l);
        for_each_entry(worker, l, Band::all(), DivideByPivots<T>{symmetry, d.on(worker), l});
        unstack(worker, rows, targets);
        const std::vector<double> sizes = column_sizes(worker, l);
        slot[0] = std::ranges::find_if(sizes, [](double size) { return size > largest_multiplier; }) -
                  sizes.begin();
      },
      read(factors), read(given), write(proposed), passing);
}
TESSERA_INSTANTIATE(try_pivots);

template <Scalar T>
void reorder_columns(Priority priority, const SharedArray<Index>& columns, const Tile<T>& source,
                     const Tile<T>& target) {
  submit(
      {"reorder columns", priority},
      [=](auto& worker, Input<T> from, Block<T> to) { pick_columns(worker, columns.on(worker), from, to); },
      read(source), write(target));
}
TESSERA_INSTANTIATE(reorder_columns);

}  // namespace tessera::detail

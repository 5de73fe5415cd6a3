#include "codelets/entrywise/row_sizes.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void raise_row_sizes(const Tile<T>& a, const SharedArray<Weight>& weights, const Tile<double>& sizes) {
  if (a.is_blank()) return;
  const bool are_blank = sizes.is_blank();
  submit(
      {"row sizes", critical(1), a.owner()},
      [=](auto& worker, Input<T> block, Block<double> column) {
        auto* const summaries = worker.template scratch<ColumnSummary>(block.rows);
        for_each_entry(worker, column, Band::all(), StartFromSizes{column, are_blank, summaries});
        summarize_columns(worker, transpose(block), Band::all(), 0,
                          WeightedMagnitude<T>{transpose(block), weights.on(worker), nullptr}, summaries);
        for_each_entry(worker, column, Band::all(), KeepLargest{summaries, column});
      },
      read(a), write_if(are_blank, sizes));
}
TESSERA_INSTANTIATE(raise_row_sizes);

template <Scalar T>
void weigh_tile_rows(const Tile<double>& sizes, double unit, const Tile<T>& a) {
  submit(
      {"weigh rows"},
      [=](auto& worker, Input<double> column, Block<T> block) {
        for_each_entry(worker, block, Band::all(), WeighRows<T>{column, unit, block});
      },
      read(sizes), update(a));
}
TESSERA_INSTANTIATE(weigh_tile_rows);

}  // namespace tessera::detail

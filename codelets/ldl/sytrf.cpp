#include "codelets/ldl/sytrf.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "codelets/lapack/getrf.hpp"
#include "codelets/ldl/threshold_pivoting.hpp"
#include "codelets/movement/lower_tiles.hpp"
#include "codelets/movement/packed.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The rows that partial pivoting would choose for these columns.
template <class Worker, Scalar T>
std::vector<Index> pivot_rows(Worker& worker, const std::vector<Index>& columns,
                              const std::vector<double>& sizes, Input<T> a, Block<T> workspace) {
  const Block<T> chosen = part(workspace, 0, 0, a.rows, std::ssize(columns));
  pick_columns(worker, worker.template upload<Index>(columns), a, chosen);
  // getrf takes reciprocals, which tiny columns do not have.
  const std::vector<int> zeros(static_cast<std::size_t>(a.rows));
  std::vector<int> exponents;
  for (const Index j : columns) {
    const double size = sizes[static_cast<std::size_t>(j)];
    exponents.push_back(size == 0 ? 0 : -std::ilogb(size));
  }
  for_each_entry(worker, chosen, Band::all(),
                 ScaleByPowersOfTwo<T>{worker.template upload<int>(zeros),
                                       worker.template upload<int>(exponents), chosen});
  return pivot_rows_by_getrf(worker, chosen);
}

// The largest `count` delayed columns, each followed by a row in which it is large.
//
// This makes sure of progress. If the first pivot of a panel fails, its columns have an entry more than √2
// times any in its batch. The first pair here puts the panel's largest entry into the next panel's first
// batch, or one within the √2 by which getrf misjudges complex numbers. Entries cannot grow for ever.
template <class Worker, Scalar T>
std::vector<Index> partners_first(Worker& worker, Block<T> delayed, Index count, Block<T> workspace,
                                  Index first_row) {
  const std::vector<double> sizes = column_sizes(worker, delayed);
  if (std::isinf(std::ranges::max(sizes))) throw factors_overflow(first_row + 1);
  std::vector<Index> columns(sizes.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::sort(columns, std::greater{}, [&](Index j) { return sizes[static_cast<std::size_t>(j)]; });
  columns.resize(static_cast<std::size_t>(count));
  const std::vector<Index> rows = pivot_rows(worker, columns, sizes, delayed, workspace);

  std::vector<Index> wanted;
  std::vector<bool> is_wanted(static_cast<std::size_t>(delayed.rows));
  for (std::size_t k = 0; k < columns.size(); ++k) {
    for (const Index row : {columns[k], rows[k]}) {
      if (!is_wanted[static_cast<std::size_t>(row)]) wanted.push_back(row);
      is_wanted[static_cast<std::size_t>(row)] = true;
    }
  }
  return wanted;
}

}  // namespace

template <Scalar T>
struct SytrfTask {
  Symmetry symmetry;
  LowerTiles panel;
  Index first_row;

  template <class Worker>
  PanelOutcome<T> run(Worker& worker, const std::vector<Block<T>>& tiles) const {
    const Block<T> a = panel.join(worker, tiles);
    const Block<T> result = aligned_scratch<T>(worker, a.rows, a.cols);
    PanelOutcome<T> outcome{ThresholdPivoting(worker, symmetry, largest_multiplier, a, result).factor(), {}};
    panel.split(worker, result, tiles);

    // A few delayed columns usually pass in the next panel as it is.
    if (const Index done = std::ssize(outcome.pivots.d); 2 * done < a.cols) {
      const Block<T> delayed = part(result, done, done, a.rows - done, a.cols - done);
      outcome.wanted = partners_first(worker, delayed, a.cols / 2, a, first_row + done);
    }
    return outcome;
  }
};

Error factors_overflow(Index row) {
  return {ErrorKind::overflow, "an entry of the factors is too large for this precision", row};
}

template <Scalar T>
PanelOutcome<T> sytrf(Priority priority, Symmetry symmetry, const TileView<T>& panel, Index first_row) {
  std::vector<Tile<T>> pieces;
  const SytrfTask<T> task{symmetry, LowerTiles(panel, pieces), first_row};
  const Index last = panel.tile_cols() - 1;
  const Owner place = panel(last, last).owner();
  std::vector<Tile<T>> tiles = pieces;
  for (Tile<T>& tile : tiles) tile = packed_for(place, tile, priority);

  FutureOutcome<T> outcome(panel.graph(), panel.cols);
  submit(
      {"sytrf", priority, place, panel_work(panel.column(last).tile_list(), 1, 2).by(sytrf_kernel)},
      [task](auto& worker, const auto& blocks, auto slots) {
        FutureOutcome<T>::fill(slots, task.run(worker, blocks));
      },
      update(tiles), outcome.slots());
  for (std::size_t t = 0; t < tiles.size(); ++t) {
    if (tiles[t].data != pieces[t].data) geadd(priority, 1, tiles[t], 0, pieces[t]);
  }
  return outcome.get();
}
TESSERA_INSTANTIATE(sytrf);

}  // namespace tessera::detail

#include "codelets/structured/cauchy_tasks.hpp"

#include <algorithm>

#include "codelets/movement/panel.hpp"
#include "codelets/structured/cauchy_kernels.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/tile_store.hpp"

namespace tessera::detail::cauchy {
namespace {

template <class R>
const R* at_difference_zero(Block<const R> cotangents) {
  return cotangents.data() + cotangents.rows / 2;
}

template <class R>
RecordLayout layout_of(const Segment<R>& segment) {
  return {static_cast<int>(segment.columns.cols - 1), static_cast<int>(segment.rows.cols - 1)};
}

template <class R, class Worker>
void select_lines(Worker& worker, const int* order, Index height, Index taken, Input<Cell<R>> source,
                  Block<Cell<R>> target) {
  for_each_entry(worker, target, Band::all(), Select<R>{order, height, taken, source, target});
}

template <class R, class Worker>
void update_lines_by(Worker& worker, const std::array<Lines<R>, Update<R>::parts>& lines, RecordLayout layout,
                     Input<Cell<R>> records, Input<R> cotangents, int* growth_flag, int level) {
  update_cauchy_lines(
      worker, Update<R>{lines, layout, reinterpret_cast<const Complex<R>*>(records.data()),
                        static_cast<int>(records.cols), at_difference_zero(cotangents), growth_flag, level});
}

// Of updating so many lines of each side. They look up a short stretch of the cotangents.
template <class R>
Work work_on_lines(Index lines, Index steps, const Segment<R>& segment) {
  const Index width = segment.rows.cols + segment.columns.cols;
  Work work = multiply_adds<Cell<R>>(volume(lines, steps, 2 * width), steps);
  work.bytes = (2 * width + 1) * (lines + steps) * Index{sizeof(Cell<R>)};
  return work;
}

// Windows of twice as many rows as there are columns, the last filled up with vacant ones.
template <class R, class Worker>
Block<Cell<R>> whole_windows(Worker& worker, Index rows, const Region& columns) {
  const Index height = 2 * columns.rows;
  const auto windows = scratch_block<Cell<R>>(worker, ceil_div(rows, height) * height, columns.cols);
  assign_block(worker, 0, part(windows, rows, 0, windows.rows - rows, windows.cols));
  return windows;
}

// One level of a tournament: half of each window goes on, as it was before the match.
template <class R, class Worker>
void play_level(Worker& worker, Input<Cell<R>> players, Input<Cell<R>> columns, const R* cotangents,
                Block<Cell<R>> winners) {
  const Index steps = columns.rows;
  const auto rows = scratch_block<Cell<R>>(worker, players.rows, players.cols);
  const auto repeated = scratch_block<Cell<R>>(worker, winners.rows, columns.cols);
  int* order = worker.template scratch<int>(players.rows);
  copy_block(worker, players, rows);
  for_each_entry(worker, repeated, Band::all(), Repeat<R>{steps, columns, repeated});
  factor_cauchy_windows(worker, Windows<R>{winners.rows / steps, rows, repeated, cotangents, order});
  select_lines<R>(worker, order, 2 * steps, steps, players, winners);
}

}  // namespace

template <class R>
Tile<R> tabulate_cotangents(Graph& graph, Owner owner, Nodes nodes) {
  const Tile<R> table = scratch_tile<R>(graph, owner, 2 * nodes.reach(), 1);
  submit(
      {"cotangents"},
      [=](auto& worker, auto block) {
        for_each_entry(worker, block, Band::all(), Tabulate<R>{nodes, block.data()});
      },
      write(table));
  return table;
}
TESSERA_INSTANTIATE_REAL(tabulate_cotangents);

template <class R>
void number_lines(LineOrder order, const LineTile<R>& lines) {
  submit(
      {"number lines"},
      [=](auto& worker, auto block) {
        for_each_entry(worker, block, Band::all(), NumberLines<R>{order, block});
      },
      write(lines));
}
TESSERA_INSTANTIATE_REAL(number_lines);

template <class R>
void harvest_lines(const LineTile<R>& lines, Index first_entry, FftMapping weights,
                   const LineTile<R>& target) {
  submit(
      {"harvest"},
      [=](auto& worker, auto source, auto block) {
        for_each_entry(worker, Region{{}, source.rows, block.cols}, Band::all(),
                       Harvest<R>{weights, first_entry, block.rows, source, block});
      },
      read(lines), update(target));
}
TESSERA_INSTANTIATE_REAL(harvest_lines);

template <class R>
LineTile<R> factor_panel(Priority priority, const Segment<R>& lines, const TileList<Cell<R>>& pending,
                         LineTile<R>& passed_over, const typename HostFuture<Pivot<R>>::Slots& pivots) {
  Graph& graph = lines.rows.graph();
  const auto records = scratch_tile<Cell<R>>(graph, lines.owner(), layout_of(lines).size(), lines.size());
  const auto earlier = std::exchange(passed_over, scratch_like(passed_over, lines.owner()));
  submit(
      {"panel", priority, {}, work_on_lines(2 * lines.size(), lines.size(), lines).by({1, 1.45e-6})},
      [layout = layout_of(lines)](auto& worker, auto rows, auto columns, const auto& before, auto waiting,
                                  auto cotangents, auto left_over, auto recorded, std::span<Pivot<R>> slots) {
        // The update of the whole segment notes any growth.
        for (const auto& steps : before) {
          int* unread_flag = worker.template scratch<int>(1);
          update_lines_by<R>(worker, {rows, {}, columns, {}}, layout, steps, cotangents, unread_flag, 0);
        }
        const Block<Cell<R>> window = stack(worker, std::vector<Input<Cell<R>>>{waiting, rows});
        int* order = worker.template scratch<int>(window.rows);
        auto* found = worker.template scratch<Pivot<R>>(rows.rows);
        factor_cauchy_windows(worker, Windows<R>{1, window, columns, at_difference_zero(cotangents), order,
                                                 reinterpret_cast<Complex<R>*>(recorded.data()), found});
        select_lines<R>(worker, order, 0, rows.rows, window, rows);
        select_lines<R>(worker, order + rows.rows, 0, left_over.rows, window, left_over);
        worker.download(found, slots);
      },
      update(lines.rows), update(lines.columns), read(pending), read(earlier), read(lines.cotangents),
      write(passed_over), write(records), pivots);
  return records;
}
TESSERA_INSTANTIATE_REAL(factor_panel);

template <class R>
void update_segment(Priority priority, Panel panel, const LineTile<R>& records, Kept kept, int flag_level,
                    const Segment<R>& segment) {
  const Index live_from = std::clamp<Index>(panel.end() - segment.first, 0, segment.size());
  const Index retired =
      kept == Kept::nothing ? 0 : std::clamp<Index>(panel.first - segment.first, 0, segment.size());
  if (live_from == segment.size() && retired == 0) return;
  submit(
      {"update generators",
       priority,
       {},
       work_on_lines(segment.size() - live_from + retired, panel.steps, segment).by({0.3, 0.35e-6})},
      [=, layout = layout_of(segment)](auto& worker, auto rows, auto columns, auto growth_flag, auto recorded,
                                       auto cotangents) {
        const auto between = [](Block<Cell<R>> side, Index first, Index end) {
          return Lines<R>(part(side, first, 0, end - first, side.cols));
        };
        const std::array lines{between(rows, live_from, rows.rows), between(rows, 0, retired),
                               between(columns, live_from, columns.rows),
                               between(columns, 0, kept == Kept::rows_and_columns ? retired : 0)};
        update_lines_by<R>(worker, lines, layout, recorded, cotangents, growth_flag.data(), flag_level);
      },
      update(segment.rows), update(segment.columns), update(segment.growth_flag), read(records),
      read(segment.cotangents));
}
TESSERA_INSTANTIATE_REAL(update_segment);

template <class R>
void measure_rows(const LineTile<R>& rows, const Segment<R>& segment,
                  const HostFuture<std::complex<double>>::Slots& slots) {
  using Sum = std::complex<double>;
  const Index rank = layout_of(segment).rank;
  const Index shares = std::max<Index>(rows.rows / (64 * rank), 1);
  submit(
      {"measure generators", {}, segment.owner()},
      [=](auto& worker, auto lines, auto growth_flag, std::span<Sum> results) {
        const Block<Sum> sums = scratch_block<Sum>(worker, shares, rank * rank);
        for_each_entry(worker, sums, Band::all(), PartialGram<R>{rank, lines.rows, shares, lines, sums});
        std::vector<Sum> partial(static_cast<std::size_t>(sums.rows * sums.cols));
        worker.download(sums.data(), std::span(partial));
        for (std::size_t i = 0; i < partial.size(); ++i)
          results[i / static_cast<std::size_t>(shares)] += partial[i];
        int level = 0;
        worker.download(growth_flag.data(), std::span(&level, 1));
        results.back() = level;
      },
      read(rows), read(segment.growth_flag), slots);
}
TESSERA_INSTANTIATE_REAL(measure_rows);

template <class R>
void change_basis(const SharedArray<Cell<R>>& upper, const SharedArray<int>& order, bool of_rows,
                  const LineTile<R>& lines) {
  const Index rank = order.size();
  submit(
      {"change basis"},
      [=](auto& worker, auto block) {
        const ChangeBasis<R> change{of_rows, static_cast<int>(rank), order.on(worker),
                                    block_at(upper.on(worker), rank, rank), block};
        for_each_entry(worker, Region{{}, block.rows, 1}, Band::all(), change);
      },
      update(lines));
}
TESSERA_INSTANTIATE_REAL(change_basis);

template <class R>
LineTile<R> nominate(const std::vector<LineTile<R>>& candidates, const LineTile<R>& columns,
                     const Segment<R>& segment) {
  const auto nominees = scratch_tile<Cell<R>>(columns.graph(), segment.owner(), columns.rows, columns.cols);
  submit(
      {"nominate"},
      [](auto& worker, const auto& entrants, auto panel, auto cotangents, auto winners) {
        Block<Cell<R>> players = whole_windows<R>(worker, stacked_rows(entrants), panel);
        Index slot = 0;
        for (const auto& lines : entrants) {
          copy_block(worker, lines, part(players, slot, 0, lines.rows, players.cols));
          slot += lines.rows;
        }
        while (players.rows > 2 * panel.rows) {
          const Block<Cell<R>> next = whole_windows<R>(worker, players.rows / 2, panel);
          play_level<R>(worker, players, panel, at_difference_zero(cotangents),
                        part(next, 0, 0, players.rows / 2, next.cols));
          players = next;
        }
        play_level<R>(worker, players, panel, at_difference_zero(cotangents), winners);
      },
      read(candidates), read(columns), read(segment.cotangents), write(nominees));
  return nominees;
}
TESSERA_INSTANTIATE_REAL(nominate);

template <class R>
void trade_rows(const SharedArray<RowSwap>& moves, const LineTile<R>& from, const LineTile<R>& to) {
  submit(
      {"trade rows"},
      [=](auto& worker, auto a, auto b) {
        for_each_entry(worker, Region{{}, moves.size(), a.cols}, Band::all(),
                       Trade<R>{moves.on(worker), a, b});
      },
      update(from), update(to));
}
TESSERA_INSTANTIATE_REAL(trade_rows);

}  // namespace tessera::detail::cauchy

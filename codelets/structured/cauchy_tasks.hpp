// The tasks that eliminate a Cauchy-like matrix.
#pragma once

#include <cstdint>
#include <vector>

#include "codelets/shared_array.hpp"
#include "codelets/structured/cauchy_operations.hpp"
#include "runtime/graph/host_future.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail::cauchy {

template <class R>
using LineTile = Tile<Cell<R>>;

// The rows and the columns at the places [first, first + size). A panel retires the lines at its places.
template <class R>
struct Segment {
  Index first;
  LineTile<R> rows;
  LineTile<R> columns;
  Tile<int> growth_flag;  // see Update
  Tile<R> cotangents;     // which all segments of a rank share

  [[nodiscard]] Index size() const { return rows.rows; }
  [[nodiscard]] Index end() const { return first + size(); }
  [[nodiscard]] Owner owner() const { return rows.owner(); }
};

// Which retired lines later steps go on updating.
enum class Kept : std::uint8_t { nothing, rows, rows_and_columns };

// The steps [first, first + steps), which lie in one segment.
struct Panel {
  Index first;
  Index steps;

  [[nodiscard]] Index end() const { return first + steps; }
};

// Of a tile whose lines start at the place `offset`, those at the places [first, end).
template <class R>
LineTile<R> lines_between(const LineTile<R>& lines, Index offset, Index first, Index end) {
  const Index from = std::clamp<Index>(first - offset, 0, lines.rows);
  return part(lines, from, 0, std::clamp<Index>(end - offset, from, lines.rows) - from, lines.cols);
}

template <class R>
Tile<R> tabulate_cotangents(Graph& graph, Owner owner, Nodes nodes);

template <class R>
void number_lines(LineOrder order, const LineTile<R>& lines);

template <class R>
void harvest_lines(const LineTile<R>& lines, Index first_entry, FftMapping weights,
                   const LineTile<R>& target);

// For a segment of the panel's lines alone, which first take the pending records. Chooses the pivots among
// its own rows and those that earlier panels passed over, which it replaces with a new tile of those that it
// passes over. Returns the records.
template <class R>
LineTile<R> factor_panel(Priority priority, const Segment<R>& lines, const TileList<Cell<R>>& pending,
                         LineTile<R>& passed_over, const typename HostFuture<Pivot<R>>::Slots& pivots);

template <class R>
void update_segment(Priority priority, Panel panel, const LineTile<R>& records, Kept kept, int flag_level,
                    const Segment<R>& segment);

// The slots get the Gram matrix of the rows' generators, and then the growth flag.
template <class R>
void measure_rows(const LineTile<R>& rows, const Segment<R>& segment,
                  const HostFuture<std::complex<double>>::Slots& slots);

template <class R>
void change_basis(const SharedArray<Cell<R>>& upper, const SharedArray<int>& order, bool of_rows,
                  const LineTile<R>& lines);

// Copies of the rows that a tournament among the candidates picks as pivots for the columns, without their
// right-hand sides. It runs at the segment's owner.
template <class R>
LineTile<R> nominate(const std::vector<LineTile<R>>& candidates, const LineTile<R>& columns,
                     const Segment<R>& segment);

template <class R>
void trade_rows(const SharedArray<RowSwap>& moves, const LineTile<R>& from, const LineTile<R>& to);

}  // namespace tessera::detail::cauchy

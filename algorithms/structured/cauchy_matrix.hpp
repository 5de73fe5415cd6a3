// The generators of a Cauchy-like matrix, distributed over the ranks.
#pragma once

#include <vector>

#include "algorithms/structured/row_tiles.hpp"
#include "codelets/structured/cauchy_tasks.hpp"

namespace tessera::detail::cauchy {

// A panel's window is the rows at its own places, and `width` more that wait outside the segments. So each
// row stands `width` places early, and the last places are vacant. Among the first to wait are the matrix's
// last rows, whose nodes adjoin the first column's.
template <class R>
struct Generators {
  Nodes nodes;
  Index rank;
  Index width;  // of a panel
  std::vector<Segment<R>> segments;
  LineTile<R> waiting;
  std::vector<Index> place_of_row;  // out of date once the row is waiting or retired
  std::vector<Index> pivot_rows{};  // once it is eliminated

  [[nodiscard]] Graph& graph() const { return waiting.graph(); }
  [[nodiscard]] Panel panel_at(Index first) const { return {first, std::min(width, nodes.n - first)}; }
  [[nodiscard]] Index segment_number(Index place) const { return place / segments.front().size(); }
  [[nodiscard]] const Segment<R>& segment_at(Index place) const {
    return segments[static_cast<std::size_t>(segment_number(place))];
  }
  [[nodiscard]] std::span<const Segment<R>> segments_from(Index place) const {
    return std::span(segments).subspan(static_cast<std::size_t>(segment_number(place)));
  }
  [[nodiscard]] LineTile<R> rows_from(Index place, const Segment<R>& segment) const {
    return lines_between(segment.rows, segment.first, place, nodes.n);
  }
};

// From G, with any right-hand sides F after it, and B.
template <class R>
Generators<R> deal_generators(const std::vector<RowTiles<Cell<R>>>& g_and_f, const RowTiles<Cell<R>>& b);

// After an elimination that kept the lines: some columns of C⁻¹ [G F], and C⁻ᵀ B with each row i divided by
// 2 xᵢ, in tiles of this height.
template <class R>
RowTiles<Cell<R>> solved_rows(const Generators<R>& c, Index first, Index count, Index height);
template <class R>
RowTiles<Cell<R>> solved_columns(const Generators<R>& c, Index height);

}  // namespace tessera::detail::cauchy

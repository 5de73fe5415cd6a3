// The generators of a Cauchy-like matrix, dealt over the ranks.
#pragma once

#include <vector>

#include "codelets/structured/cauchy_tasks.hpp"

namespace tessera::detail::cauchy {

// A panel's window is the rows at its own places, and `width` more that wait outside the slabs. So each row
// stands `width` places early, and the last places are vacant. Among the first to wait are the matrix's last
// rows, whose nodes adjoin the first column's.
template <class R>
struct Generators {
  Nodes nodes;
  Index rank;
  Index width;  // of a panel
  std::vector<Slab<R>> slabs;
  LineTile<R> waiting;
  std::vector<Index> place_of_row;  // out of date once the row is waiting or retired

  [[nodiscard]] Graph& graph() const { return waiting.graph(); }
  [[nodiscard]] Panel panel_at(Index first) const { return {first, std::min(width, nodes.n - first)}; }
  [[nodiscard]] Index slab_number(Index place) const { return place / slabs.front().size(); }
  [[nodiscard]] const Slab<R>& slab_at(Index place) const {
    return slabs[static_cast<std::size_t>(slab_number(place))];
  }
  [[nodiscard]] std::span<const Slab<R>> slabs_from(Index place) const {
    return std::span(slabs).subspan(static_cast<std::size_t>(slab_number(place)));
  }
  [[nodiscard]] LineTile<R> rows_from(Index place, const Slab<R>& slab) const {
    return lines_between(slab.rows, slab.first, place, nodes.n);
  }
};

// From [G F] and B.
template <class R>
Generators<R> deal_generators(const LineTile<R>& g_and_f, const LineTile<R>& b);

// After an elimination that kept the lines: some columns of C⁻¹ [G F], and C⁻ᵀ B with each row
// i divided by 2 xᵢ.
template <class R>
LineTile<R> solved_rows(const Generators<R>& c, Index first, Index count);
template <class R>
LineTile<R> solved_columns(const Generators<R>& c);

}  // namespace tessera::detail::cauchy

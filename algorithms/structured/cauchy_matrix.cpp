#include "algorithms/structured/cauchy_matrix.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numbers>

#include "codelets/structured/cauchy_kernels.hpp"
#include "tiles/tile_store.hpp"

namespace tessera::detail::cauchy {
namespace {

// Wide panels make few tasks; narrow ones let the generators be orthogonalized often.
Index panel_width(const Machine& machine, Index n) {
  const auto for_size = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(n / 128)));
  const Index width = std::clamp<Index>(for_size, 32, std::min(machine.tuning.cauchy_panel, widest_panel));
  return machine.tile > 0 ? std::min(width, machine.tile) : width;
}

// The next panel waits for the update of one segment, and the devices share the others.
Index segment_size(const Machine& machine, Index n, Index width) {
  const Index share = n / machine.devices;
  const Index size = std::max(share / machine.tuning.cauchy_segments, machine.tuning.least_cauchy_segment);
  return ceil_div(machine.tile > 0 ? machine.tile : size, width) * width;
}

// Line i gets row (first + i − rotation) mod n of the arrays, side by side, and is vacant from first + i = n
// on.
template <class R>
LineTile<R> dealt_lines(const std::vector<RowTiles<Cell<R>>>& arrays, LineOrder order, Index count,
                        Owner owner) {
  Index width = 1;
  for (const auto& array : arrays) width += width_of(array);
  const auto lines = scratch_tile<Cell<R>>(arrays[0][0].rows.graph(), owner, count, width);
  number_lines(order, lines);
  const Index filled = std::clamp<Index>(order.n - order.first, 0, count);
  const Index start = order.number(0);
  const Index before_wrapping = std::min(filled, order.n - start);
  for (Index col = 1; const auto& array : arrays) {
    copy_rows(array, start, part(lines, 0, col, before_wrapping, width_of(array)));
    copy_rows(array, 0, part(lines, before_wrapping, col, filled - before_wrapping, width_of(array)));
    col += width_of(array);
  }
  return lines;
}

// The retired line at each place belongs in row number_at(place). Nearly all of a segment's go to one tile or
// two.
template <class R, class NumberAt>
RowTiles<Cell<R>> harvested(const Generators<R>& c, LineTile<R> Segment<R>::* side, Index first, Index count,
                            FftMapping weights, Index height, const NumberAt& number_at) {
  RowTiles<Cell<R>> solved = blank_rows<Cell<R>>(c.graph(), c.nodes.n, count, height);
  for (const Segment<R>& segment : c.segments) {
    std::vector<bool> gets_some(solved.size());
    for (Index place = segment.first; place < segment.end(); ++place)
      gets_some.begin()[number_at(place) / height] = true;
    for (const auto& [top, rows] : solved) {
      weights.first = top;
      if (gets_some.begin()[top / height]) harvest_lines(segment.*side, first, weights, rows);
    }
    (segment.*side).release_remote_copies();
  }
  return solved;
}

}  // namespace

template <class R>
Generators<R> deal_generators(const std::vector<RowTiles<Cell<R>>>& g_and_f, const RowTiles<Cell<R>>& b) {
  Graph& graph = b.front().rows.graph();
  const Index n = b.back().end();
  const Nodes nodes{n};
  const Index width = panel_width(graph.machine(), n);
  const Index size = segment_size(graph.machine(), n, width);
  const Index rotation = width / 2 % n;

  Generators<R> c{
      nodes, width_of(b), width, {}, dealt_lines<R>(g_and_f, {n, nodes.of_row(0), rotation, 0}, width, {}),
      {}};
  const int ranks = graph.machine().grid_size();
  for (Index first = 0; first < n; first += size) {
    const auto number = static_cast<int>(c.segments.size());
    const Owner owner = graph.machine().owner_in_turn(number);
    const Index count = std::min(size, n - first);
    c.segments.push_back(
        {first, dealt_lines<R>(g_and_f, {n, nodes.of_row(0), rotation, first + width}, count, owner),
         dealt_lines<R>({b}, {n, nodes.of_column(0), 0, first}, count, owner),
         scratch_tile<int>(graph, owner, 1, 1),
         number < ranks ? tabulate_cotangents<R>(graph, owner, nodes)
                        : c.segments[static_cast<std::size_t>(number % ranks)].cotangents});
  }
  c.place_of_row.reserve(static_cast<std::size_t>(n));
  for (Index i = 0; i < n; ++i) c.place_of_row.push_back((i + rotation) % n - width);
  return c;
}
TESSERA_INSTANTIATE_REAL(deal_generators);

template <class R>
RowTiles<Cell<R>> solved_rows(const Generators<R>& c, Index first, Index count, Index height) {
  const Index n = c.nodes.n;
  const std::complex<double> w = std::polar(1.0, -std::numbers::pi / static_cast<double>(n));
  const FftMapping minus_two_y{.n = n, .twist = 2, .scale = number(-2.0 * w)};
  return harvested(c, &Segment<R>::rows, first, count, minus_two_y, height, std::identity{});
}
TESSERA_INSTANTIATE_REAL(solved_rows);

template <class R>
RowTiles<Cell<R>> solved_columns(const Generators<R>& c, Index height) {
  return harvested(c, &Segment<R>::columns, 0, c.rank, {.n = c.nodes.n}, height,
                   [&](Index place) { return c.pivot_rows.begin()[place]; });
}
TESSERA_INSTANTIATE_REAL(solved_columns);

}  // namespace tessera::detail::cauchy

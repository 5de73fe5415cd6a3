#include "algorithms/structured/cauchy_matrix.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "algorithms/structured/whole_columns.hpp"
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

}  // namespace

template <class R>
Generators<R> deal_generators(const LineTile<R>& g_and_f, const LineTile<R>& b) {
  Graph& graph = b.graph();
  const Index n = b.rows;
  const Nodes nodes{n};
  const Index width = panel_width(graph.machine(), n);
  const Index size = segment_size(graph.machine(), n, width);
  const Index rotation = width / 2 % n;
  const auto distributed = [&](const LineTile<R>& source, LineOrder order, Index count, Owner owner) {
    const auto lines = scratch_tile<Cell<R>>(graph, owner, count, 1 + source.cols);
    distribute_lines(source, order, lines);
    return lines;
  };

  Generators<R> c{
      nodes, b.cols, width, {}, distributed(g_and_f, {n, nodes.of_row(0), rotation, 0}, width, {}), {}};
  const int ranks = graph.machine().grid_size();
  for (Index first = 0; first < n; first += size) {
    const auto number = static_cast<int>(c.segments.size());
    const Owner owner = graph.machine().owner_in_turn(number);
    const Index count = std::min(size, n - first);
    c.segments.push_back({first,
                          distributed(g_and_f, {n, nodes.of_row(0), rotation, first + width}, count, owner),
                          distributed(b, {n, nodes.of_column(0), 0, first}, count, owner),
                          scratch_tile<int>(graph, owner, 1, 1),
                          number < ranks ? tabulate_cotangents<R>(graph, owner, nodes)
                                         : c.segments[static_cast<std::size_t>(number % ranks)].cotangents});
  }
  g_and_f.release_remote_copies();
  b.release_remote_copies();
  c.place_of_row.reserve(static_cast<std::size_t>(n));
  for (Index i = 0; i < n; ++i) c.place_of_row.push_back((i + rotation) % n - width);
  return c;
}
TESSERA_INSTANTIATE_REAL(deal_generators);

template <class R>
LineTile<R> solved_rows(const Generators<R>& c, Index first, Index count) {
  const Index n = c.nodes.n;
  const std::complex<double> w = std::polar(1.0, -std::numbers::pi / static_cast<double>(n));
  const FftMapping minus_two_y{.n = n, .twist = 2, .scale = number(-2.0 * w)};
  const auto solved = scratch_tile<Cell<R>>(c.graph(), {}, n, count);
  for (const Segment<R>& segment : c.segments) harvest_lines(segment.rows, first, minus_two_y, solved);
  return solved;
}
TESSERA_INSTANTIATE_REAL(solved_rows);

template <class R>
LineTile<R> solved_columns(const Generators<R>& c) {
  const auto solved = scratch_tile<Cell<R>>(c.graph(), {}, c.nodes.n, c.rank);
  for (const Segment<R>& segment : c.segments) harvest_lines(segment.columns, 0, {.n = c.nodes.n}, solved);
  return solved;
}
TESSERA_INSTANTIATE_REAL(solved_columns);

}  // namespace tessera::detail::cauchy

#include "algorithms/structured/tournament.hpp"

#include <algorithm>
#include <map>

#include "codelets/entrywise/add.hpp"
#include "codelets/movement/host_transfer.hpp"

namespace tessera::detail::cauchy {
namespace {

template <class R>
std::vector<int> nodes_of(const LineTile<R>& lines) {
  HostFuture<Cell<R>> future(lines.graph(), lines.rows);
  download_tile(part(lines, 0, 0, lines.rows, 1), future, 0);
  std::vector<int> nodes;
  for (const Cell<R>& cell : future.get()) nodes.push_back(node_in(number(cell)));
  return nodes;
}

// Each segment nominates its best rows, and each rank the best of those. The ranks then meet in a binomial
// tree, which ends at the panel's segment.
template <class R>
LineTile<R> winning_rows(const Generators<R>& c, Panel panel) {
  const Segment<R>& host = c.segment_at(panel.first);
  const auto columns = scratch_tile<Cell<R>>(c.graph(), host.owner(), panel.steps, host.columns.cols);
  geadd({}, 1, lines_between(host.columns, host.first, panel.first, panel.end()), 0, columns);
  const std::span<const Segment<R>> segments = c.segments_from(panel.first);
  const auto ranks = std::min(segments.size(), static_cast<std::size_t>(c.graph().machine().grid_size()));
  std::vector<std::vector<LineTile<R>>> entrants(ranks);
  entrants[0].push_back(c.waiting);
  for (std::size_t i = 0; const Segment<R>& segment : segments)
    entrants[i++ % ranks].push_back(nominate<R>({c.rows_from(panel.first, segment)}, columns, segment));
  const auto best_of = [&](std::size_t i) {
    if (entrants[i].size() > 1) entrants[i] = {nominate(entrants[i], columns, segments[i])};
    return entrants[i].front();
  };
  for (std::size_t gap = 1; gap < ranks; gap *= 2) {
    for (std::size_t i = 0; i + gap < ranks; i += 2 * gap) entrants[i] = {best_of(i), best_of(i + gap)};
  }
  return best_of(0);
}

}  // namespace

template <class R>
void hold_tournament(Generators<R>& c, Panel panel) {
  const std::vector<int> winners = nodes_of(winning_rows(c, panel));
  const std::vector<int> waiting = nodes_of(c.waiting);
  const auto among = [](const std::vector<int>& nodes, int node) {
    return node != Nodes::vacant && std::ranges::find(nodes, node) != nodes.end();
  };
  const auto place_of = [&](int node) -> Index& {
    return c.place_of_row[static_cast<std::size_t>(c.nodes.index_of(node))];
  };

  // The losers that have waited longest give up their slots.
  std::map<Index, std::vector<RowSwap>> trades_by_segment;
  std::size_t slot = 0;
  for (const int winner : winners) {
    if (winner == Nodes::vacant || among(waiting, winner) || place_of(winner) < panel.end()) continue;
    while (among(winners, waiting[slot])) ++slot;
    const Index place = place_of(winner);
    const Index first = c.segment_at(place).first;
    trades_by_segment[first].push_back({static_cast<int>(place - first), static_cast<int>(slot)});
    if (waiting[slot] != Nodes::vacant) place_of(waiting[slot]) = place;
    ++slot;
  }
  for (auto& [first, trades] : trades_by_segment)
    trade_rows(SharedArray(std::move(trades)), c.segment_at(first).rows, c.waiting);
}
TESSERA_INSTANTIATE_REAL(hold_tournament);

}  // namespace tessera::detail::cauchy

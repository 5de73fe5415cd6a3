#include "algorithms/structured/tournament.hpp"

#include <algorithm>
#include <map>

#include "codelets/entrywise/add.hpp"
#include "codelets/movement/host_transfer.hpp"

namespace tessera::detail::cauchy {
namespace {

template <class R>
std::vector<int> nodes_of(const LineTile<R>& lines) {
  Reply<Cell<R>> reply(lines.graph(), lines.rows);
  download_tile(part(lines, 0, 0, lines.rows, 1), reply, 0);
  std::vector<int> nodes;
  for (const Cell<R>& cell : reply.take()) nodes.push_back(node_in(number(cell)));
  return nodes;
}

// Each slab nominates its best rows, and the panel's slab chooses among them.
template <class R>
LineTile<R> winning_rows(const Generators<R>& c, Panel panel) {
  const Slab<R>& host = c.slab_at(panel.first);
  const auto columns = scratch_tile<Cell<R>>(c.graph(), host.home(), panel.steps, host.columns.cols);
  geadd({}, 1, lines_between(host.columns, host.first, panel.first, panel.end()), 0, columns);
  std::vector<LineTile<R>> finalists{c.waiting};
  for (const Slab<R>& slab : c.slabs_from(panel.first))
    finalists.push_back(nominate<R>({c.rows_from(panel.first, slab)}, columns, slab));
  return nominate(finalists, columns, host);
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

  // The losers that have waited longest give up their seats.
  std::map<Index, std::vector<Seats>> trades_by_slab;
  std::size_t seat = 0;
  for (const int winner : winners) {
    if (winner == Nodes::vacant || among(waiting, winner) || place_of(winner) < panel.end()) continue;
    while (among(winners, waiting[seat])) ++seat;
    const Index place = place_of(winner);
    const Index first = c.slab_at(place).first;
    trades_by_slab[first].push_back({static_cast<int>(place - first), static_cast<int>(seat)});
    if (waiting[seat] != Nodes::vacant) place_of(waiting[seat]) = place;
    ++seat;
  }
  for (auto& [first, trades] : trades_by_slab)
    trade_rows(SharedArray(std::move(trades)), c.slab_at(first).rows, c.waiting);
}
TESSERA_INSTANTIATE_REAL(hold_tournament);

}  // namespace tessera::detail::cauchy

#include "algorithms/ldl/distributed_panel.hpp"

#include <algorithm>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/broadcast.hpp"
#include "codelets/ldl/proposal.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// A row of tiles below the square, in one piece: as it is, and as it would be with the proposed pivots.
template <Scalar T>
struct PanelRows {
  TileList<T> given;
  TileList<T> proposed;
};

template <Scalar T>
PanelRows<T> joined_rows(Priority priority, const TileView<T>& below, const Share& share) {
  PanelRows<T> rows;
  for (const Index i : share.tile_rows()) {
    const TileView<T> row = below.row(i);
    rows.given.push_back(row.tile_cols() == 1 ? row(0, 0) : gathered(priority, row, share.owner));
    rows.proposed.push_back(scratch_tile<T>(below.graph(), share.owner, row.rows, row.cols));
  }
  return rows;
}

}  // namespace

template <Scalar T>
std::optional<LdlPivots<T>> try_distributed_panel(Priority priority, Symmetry symmetry,
                                                  const TileView<T>& panel) {
  const Index width = panel.cols;
  const Index last = panel.tile_cols() - 1;
  const TileView<T> below = part(panel, width, 0, panel.rows - width, width);
  const std::vector<Share> shares = below.column(last).shares();
  const Owner proposer = panel.owner(last, last);
  std::vector<PanelRows<T>> rows;
  TileList<T> sample;
  for (const Share& share : shares) {
    rows.push_back(joined_rows(priority, below, share));
    if (share.owner.rank == proposer.rank) sample = rows.back().given;
  }

  Proposal<T> proposal = propose_pivots(priority, symmetry, square(panel), sample, proposer);
  broadcast(priority, proposal.factors, below.column(last));
  LdlPivots<T> pivots = proposal.outcome.get().pivots;
  if (2 * std::ssize(pivots.d) < width) return std::nullopt;

  const SharedArray order(pivots.order);
  const SharedArray d(pivots.d);
  HostFuture<Index> passing(panel.graph(), std::ssize(shares), d.size());
  for (Index slot = 0; const auto& [given, proposed] : rows)
    try_pivots(priority, symmetry, proposal.factors, order, d, given, proposed, passing.slots(slot++, 1));
  Index count = std::ranges::min(passing.get());
  if (count > 0 && pivots.d[static_cast<std::size_t>(count - 1)].starts_pair()) --count;
  if (2 * count < width) return std::nullopt;

  for (std::size_t s = 0; s < shares.size(); ++s) {
    for (std::size_t t = 0; const Index i : shares[s].tile_rows()) {
      const Tile<T>& row = rows[s].proposed[t];
      if (count < d.size())
        reorder_columns(priority, order.slice(count, width - count), rows[s].given[t],
                        part(row, 0, count, row.rows, width - count));
      scatter(priority, row, below.row(i));
      ++t;
    }
  }
  geadd(priority, 1, part(proposal.factors, 0, 0, width, count), 0,
        part(proposal.reordered, 0, 0, width, count));
  scatter(priority, proposal.reordered, square(panel), Band::lower());
  pivots.d.resize(static_cast<std::size_t>(count));
  return pivots;
}
TESSERA_INSTANTIATE(try_distributed_panel);

}  // namespace tessera::detail

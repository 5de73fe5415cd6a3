#include "algorithms/lu/tournament.hpp"

#include <algorithm>
#include <numeric>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/broadcast.hpp"
#include "algorithms/distributed/checkpoint.hpp"
#include "algorithms/distributed/permute.hpp"
#include "codelets/lapack/choose_pivots.hpp"
#include "codelets/movement/panel.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Each rank nominates the rows that partial pivoting picks among its own, and one final picks among those. A
// tree of matches would send less to one rank, but each of its levels would take as long as a panel.
template <Scalar T>
class Tournament {
 public:
  Tournament(Priority priority, const TileView<T>& panel)
      : panel_(panel),
        shares_(panel.shares()),
        factors_(scratch_tile<T>(panel.graph(), shares_[0].owner, panel.cols, panel.cols)),
        results_(panel.graph(), verdicts_start() + std::ssize(shares_)) {
    TileList<T> finalists;
    for (Index s = 0; const Share& share : shares_) {
      const TileList<T> own = panel.tile_list(share);
      const HostFuture<int>::Slots nominees = results_.slots(++s * panel.cols, panel.cols);
      if (stacked_rows(own) <= panel.cols) {
        finalists.insert(finalists.end(), own.begin(), own.end());
      } else {
        finalists.push_back(scratch_tile<T>(panel.graph(), share.owner, panel.cols, panel.cols));
        choose_pivot_rows(priority, own, Winners::as_they_were, finalists.back(), nominees);
      }
    }
    choose_pivot_rows(priority, finalists, Winners::factorized, factors_, results_.slots(0, panel.cols));

    // The rows are still in their old places, so this need not wait for the pivots to reach the hosts.
    broadcast(priority, factors_, panel);
    for (Index slot = verdicts_start(); const Share& share : shares_) {
      solve_for_bounded_multipliers(priority, factors_, panel.tile_list(share), largest_tournament_multiplier,
                                    results_.slots(slot++, 1));
    }
  }

  [[nodiscard]] const Tile<T>& factors() const { return factors_; }

  // Waits for the tournament.
  [[nodiscard]] std::optional<std::vector<Index>> pivots() {
    const std::vector<int> results = results_.get();
    std::vector<Index> found;
    if (panel_.graph().assumes_typical_values()) {
      for (Index j = 0; j < panel_.cols; ++j) found.push_back(typical_pivot(j, panel_.rows));
      return found;
    }
    if (std::any_of(results.begin() + verdicts_start(), results.end(), std::identity{})) return std::nullopt;
    const std::vector<Index> finalists = rows_of_finalists(results);
    for (const int winner : std::span(results).first(static_cast<std::size_t>(panel_.cols)))
      found.push_back(finalists[static_cast<std::size_t>(winner)]);
    return pivots_bringing_forward(found, panel_.rows);
  }

 private:
  // The results are the final's winners, each rank's nominees, and whether each rank's multipliers failed.
  [[nodiscard]] Index verdicts_start() const { return (1 + std::ssize(shares_)) * panel_.cols; }

  [[nodiscard]] std::vector<Index> rows_of_finalists(const std::vector<int>& results) const {
    const Tiling down = panel_.row_tiling();
    std::vector<Index> finalists;
    auto nominees = results.begin();
    for (const Share& share : shares_) {
      std::vector<Index> own;
      for (const Index i : share.tile_rows()) {
        for (Index row = down.start(i), end = down.start(i + 1); row < end; ++row) own.push_back(row);
      }
      nominees += panel_.cols;
      if (std::ssize(own) > panel_.cols) own = permuted(Permutation(nominees, nominees + panel_.cols), own);
      finalists.insert(finalists.end(), own.begin(), own.end());
    }
    return finalists;
  }

  TileView<T> panel_;
  std::vector<Share> shares_;
  Tile<T> factors_;
  HostFuture<int> results_;
};

}  // namespace

template <Scalar T>
std::optional<std::vector<Index>> try_tournament(Priority priority, const TileView<T>& panel) {
  const Checkpoint<T> checkpoint(priority, panel.tile_list());
  Tournament<T> tournament(priority, panel);
  std::optional<std::vector<Index>> pivots = tournament.pivots();
  if (!pivots) {
    checkpoint.restore();
    return std::nullopt;
  }
  // The winners arrive as the factors, so only the rows that make room for them move.
  std::vector<RowMove> moves = moves_of(permutation_from_pivots(*pivots, panel.rows));
  std::erase_if(moves, [&](const RowMove& move) { return move.to < panel.cols; });
  RowExchange(moves, panel.row_tiling(), panel.row_tiling()).apply(priority, panel, panel);
  scatter(priority, tournament.factors(), square(panel));
  return pivots;
}
TESSERA_INSTANTIATE(try_tournament);

}  // namespace tessera::detail

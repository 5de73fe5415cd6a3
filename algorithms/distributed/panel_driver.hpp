// The loop of a right-looking factorization: its order of steps, in core and out of core, its look-ahead,
// the release of copies, and the reports of progress.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "algorithms/distributed/slabs.hpp"
#include "algorithms/distributed/trailing_update.hpp"

namespace tessera::detail {

// The update of some columns by panel k. Both views start in the same row: the panel's first, or in a lower
// triangle, the first that these columns have.
template <Scalar T>
struct Step {
  Index k;
  TileView<T> panel;
  TileView<T> trailing;
  Due due;
  bool panel_is_new;  // otherwise it is streaming past a later slab
};

template <Scalar T>
struct Factorization {
  const char* name;
  Band band;                 // what it uses of the matrix: all, or the lower triangle
  std::vector<Index> edges;  // the columns at which the panels start, and at which the last one ends
  std::function<void(Index k, const TileView<T>& panel)> factor;
  std::function<void(const Step<T>& step)> update;
  std::function<void(ColumnRange slab)> before_slab{};  // while it is still unchanged
};

// For panels that are the first columns of tiles.
inline std::vector<Index> tile_edges(const Tiling& columns, Index panels) {
  std::vector<Index> edges;
  for (Index k = 0; k <= panels; ++k) edges.push_back(columns.start(k));
  return edges;
}

template <Scalar T>
void factor_by_panels(const TileView<T>& a, const Factorization<T>& how) {
  const Index steps = std::ssize(how.edges) - 1;
  const auto edge = [&](Index k) { return how.edges[static_cast<std::size_t>(k)]; };
  const Tiling columns = a.col_tiling();
  for_each_slab(a, how.band, [&](ColumnRange slab) {
    if (how.before_slab) how.before_slab(slab);
    const Index left = columns.start(slab.first);
    const Index right = columns.start(slab.end);
    for (Index k = 0; k < steps && edge(k) < right; ++k) {
      const auto panel_from = [&](Index row) {
        return part(a, row, edge(k), a.rows - row, edge(k + 1) - edge(k));
      };
      const bool is_new = edge(k) >= left;
      if (is_new) {
        how.factor(k, panel_from(edge(k)));
        a.graph().progress().elimination_milestone(how.name, k, steps);
      }
      const Index next = std::max(edge(k + 1), left);
      const Index top = std::max(edge(k), how.band.begin(next));
      const Index skipped_tiles = columns.containing(next) - columns.containing(edge(k + 1));
      how.update({k, panel_from(top), part(a, top, next, a.rows - top, right - next),
                  by_columns(k, k + 1 + skipped_tiles), is_new});
      panel_from(edge(k)).release_remote_copies();
    }
  });
}

}  // namespace tessera::detail

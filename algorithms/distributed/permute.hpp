// Row permutations. To permute columns, transpose the view.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "algorithms/distributed/broadcast.hpp"
#include "algorithms/distributed/owners.hpp"
#include "codelets/movement/move_rows.hpp"
#include "codelets/movement/shuffle_rows.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Row i of the result is row permutation[i] of the original.
using Permutation = std::vector<Index>;

// From LAPACK's pivots: step i swaps row i with row pivots[i] − 1 − first_row.
Permutation permutation_from_pivots(std::span<const Index> pivots, Index rows, Index first_row = 0);

// The pivots that put the wanted rows first, and the rows that were there in the places that they leave.
std::vector<Index> pivots_bringing_forward(const std::vector<Index>& wanted, Index rows);

Permutation inverted(const Permutation& permutation);

template <class Value>
std::vector<Value> permuted(const Permutation& permutation, const std::vector<Value>& values) {
  std::vector<Value> result;
  result.reserve(values.size());
  for (const Index i : permutation) result.push_back(values[static_cast<std::size_t>(i)]);
  return result;
}

// Equal keys keep their order.
template <class Key>
Permutation ascending_order(const std::vector<Key>& keys) {
  Permutation order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index i) { return keys[static_cast<std::size_t>(i)]; });
  return order;
}

struct RowMove {
  Index from;
  Index to;
};

// The rows that a permutation moves.
std::vector<RowMove> moves_of(const Permutation& permutation);

// Moves of rows within a view or between two, planned for their tilings. Only the rows that move are touched
// or sent, in one pack buffer for each pair of grid rows and each column of tiles.
class RowExchange {
 public:
  RowExchange(std::span<const RowMove> moves, const Tiling& source_rows, const Tiling& target_rows);
  RowExchange(const Permutation& permutation, const Tiling& rows)
      : RowExchange(moves_of(permutation), rows, rows) {}

  // For moves that are a permutation.
  template <Scalar T>
  void apply(Priority priority, const TileView<T>& a) const {
    if (routes_.empty()) return;
    for (Index j = 0; j < a.tile_cols(); ++j) {
      const TileView<T> column = a.column(j);
      among_owners(column, [&] {
        const Route& route = routes_[0];
        if (routes_.size() > 1 || route.source.rows.size() > most_shuffled_rows || a.transposed)
          return apply(priority, column, column);
        // A permutation fills the rows that it empties, so both ends have the same tiles.
        at_owner(a.graph(), owner_of(route.source, a, j), [&] {
          shuffle_rows(priority, route.source.rows, route.target.rows, tiles_of(route.source, a, j));
        });
      });
    }
  }

  // The columns of the two views are tiled alike.
  template <Scalar T>
  void apply(Priority priority, const TileView<T>& source, const TileView<T>& target) const {
    Graph& graph = source.graph();
    for (Index j = 0; j < source.tile_cols(); ++j) {
      TileList<T> buffers;
      for (const Route& route : routes_) {
        const Tile<T>& buffer = buffers.emplace_back(scratch_tile<T>(
            graph, owner_of(route.source, source, j), route.source.rows.size(), source.col_tiling().size(j)));
        fill_at_owner(buffer, [&] {
          pack_rows(priority, route.source.rows, tiles_of(route.source, source, j), buffer);
        });
      }
      for (std::size_t r = 0; r < routes_.size(); ++r) {
        const End& end = routes_[r].target;
        send_to(priority, buffers[r], owner_of(end, target, j));
        at_owner(graph, owner_of(end, target, j),
                 [&] { unpack_rows(priority, end.rows, buffers[r], tiles_of(end, target, j)); });
      }
    }
  }

 private:
  struct End {
    std::vector<Index> tile_rows;  // ascending
    SharedArray<RowAddress> rows;
  };
  struct Route {
    End source;
    End target;
  };
  static End plan_end(const std::vector<Index>& buffer_rows, const Tiling& rows);

  template <Scalar T>
  static Owner owner_of(const End& end, const TileView<T>& a, Index j) {
    return a.owner(end.tile_rows[0], j);
  }

  template <Scalar T>
  static std::vector<Tile<T>> tiles_of(const End& end, const TileView<T>& a, Index j) {
    std::vector<Tile<T>> list;
    list.reserve(end.tile_rows.size());
    for (const Index i : end.tile_rows) list.push_back(a(i, j));
    return list;
  }

  std::vector<Route> routes_;
};

template <Scalar T>
void permute_rows(const Permutation& permutation, const TileView<T>& a, Priority priority = {}) {
  RowExchange(permutation, a.row_tiling()).apply(priority, a);
}

}  // namespace tessera::detail

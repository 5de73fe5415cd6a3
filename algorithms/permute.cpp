#include "algorithms/permute.hpp"

#include <map>
#include <numeric>
#include <utility>

namespace tessera::detail {

Permutation permutation_from_pivots(std::span<const Index> pivots, Index rows, Index first_row) {
  Permutation permutation(static_cast<std::size_t>(rows));
  std::iota(permutation.begin(), permutation.end(), 0);
  for (std::size_t i = 0; i < pivots.size(); ++i) {
    std::swap(permutation[i], permutation.at(static_cast<std::size_t>(pivots[i] - 1 - first_row)));
  }
  return permutation;
}

Permutation inverted(const Permutation& permutation) {
  Permutation inverse(permutation.size());
  Index row = 0;
  for (const Index source : permutation) inverse[static_cast<std::size_t>(source)] = row++;
  return inverse;
}

RowExchange::RowExchange(const Permutation& permutation, const Tiling& rows) {
  struct Rows {
    std::vector<Index> from;
    std::vector<Index> to;
  };
  const auto grid_row = [&](Index row) { return rows.containing(row) % rows.period; };
  std::map<std::pair<Index, Index>, Rows> between_grid_rows;
  for (Index to = 0; to < rows.length; ++to) {
    const Index from = permutation[static_cast<std::size_t>(to)];
    if (from == to) continue;
    Rows& parcel = between_grid_rows[{grid_row(from), grid_row(to)}];
    parcel.from.push_back(from);
    parcel.to.push_back(to);
  }
  for (const auto& [grid_rows, parcel] : between_grid_rows) {
    routes_.push_back({plan_end(parcel.from, rows, true), plan_end(parcel.to, rows, false)});
  }
}

RowExchange::End RowExchange::plan_end(const std::vector<Index>& parcel_rows, const Tiling& rows,
                                       bool is_source) {
  std::map<Index, std::vector<RowMove>> by_tile;
  int slot = 0;
  for (const Index row : parcel_rows) {
    const Index i = rows.containing(row);
    const auto in_tile = static_cast<int>(row - rows.start(i));
    by_tile[i].push_back(is_source ? RowMove{in_tile, slot} : RowMove{slot, in_tile});
    ++slot;
  }
  std::vector<Index> tile_rows;
  std::vector<Index> counts;
  std::vector<RowMove> moves;
  for (const auto& [i, tile_moves] : by_tile) {
    tile_rows.push_back(i);
    counts.push_back(std::ssize(tile_moves));
    moves.insert(moves.end(), tile_moves.begin(), tile_moves.end());
  }
  return {std::move(tile_rows), {SharedArray(std::move(moves)), std::move(counts)}};
}

}  // namespace tessera::detail

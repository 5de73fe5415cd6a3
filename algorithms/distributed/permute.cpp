#include "algorithms/distributed/permute.hpp"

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

std::vector<Index> pivots_bringing_forward(const std::vector<Index>& wanted, Index rows) {
  Permutation row_at = permutation_from_pivots({}, rows);
  Permutation place_of = row_at;
  std::vector<Index> pivots;
  for (const Index row : wanted) {
    const Index place = place_of[static_cast<std::size_t>(row)];
    const Index displaced = row_at[pivots.size()];
    row_at[static_cast<std::size_t>(place)] = displaced;
    place_of[static_cast<std::size_t>(displaced)] = place;
    pivots.push_back(place + 1);
  }
  return pivots;
}

Permutation inverted(const Permutation& permutation) {
  Permutation inverse(permutation.size());
  Index row = 0;
  for (const Index source : permutation) inverse[static_cast<std::size_t>(source)] = row++;
  return inverse;
}

std::vector<RowMove> moves_of(const Permutation& permutation) {
  std::vector<RowMove> moves;
  Index to = 0;
  for (const Index from : permutation) {
    if (from != to) moves.push_back({from, to});
    ++to;
  }
  return moves;
}

RowExchange::RowExchange(std::span<const RowMove> moves, const Tiling& source_rows,
                         const Tiling& target_rows) {
  struct Rows {
    std::vector<Index> from;
    std::vector<Index> to;
  };
  const auto grid_row = [](const Tiling& rows, Index row) { return rows.containing(row) % rows.period; };
  std::map<std::pair<Index, Index>, Rows> between_grid_rows;
  for (const auto [from, to] : moves) {
    Rows& buffer = between_grid_rows[{grid_row(source_rows, from), grid_row(target_rows, to)}];
    buffer.from.push_back(from);
    buffer.to.push_back(to);
  }
  for (const auto& [grid_rows, buffer] : between_grid_rows) {
    routes_.push_back({plan_end(buffer.from, source_rows), plan_end(buffer.to, target_rows)});
  }
}

RowExchange::End RowExchange::plan_end(const std::vector<Index>& buffer_rows, const Tiling& rows) {
  std::vector<RowAddress> addresses;
  addresses.reserve(buffer_rows.size());
  std::vector<int> place_in_list(static_cast<std::size_t>(rows.count()), -1);
  for (const Index row : buffer_rows) {
    const Index i = rows.containing(row);
    place_in_list[static_cast<std::size_t>(i)] = 0;
    addresses.push_back({static_cast<int>(i), static_cast<int>(row - rows.start(i))});
  }
  std::vector<Index> tile_rows;
  for (Index i = 0; int& place : place_in_list) {
    if (place == 0) {
      place = static_cast<int>(tile_rows.size());
      tile_rows.push_back(i);
    }
    ++i;
  }
  for (RowAddress& address : addresses)
    address.block = place_in_list[static_cast<std::size_t>(address.block)];
  return {std::move(tile_rows), SharedArray(std::move(addresses))};
}

}  // namespace tessera::detail

// A caller's arrays, dealt entry by entry as ScaLAPACK's manual defines it.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "tessera/layout.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {

inline std::vector<Index> dealt_to(int place, Index length, Index block, int source, int places) {
  std::vector<Index> lines;
  for (Index line = 0; line < length; ++line) {
    if ((source + line / block) % places == place) lines.push_back(line);
  }
  return lines;
}

// The rows and columns that a rank holds of a caller's matrix.
struct Held {
  std::vector<Index> rows;
  std::vector<Index> cols;

  Held(const Layout& layout, int rank, Index all_rows, Index all_cols) {
    if (const auto* given = std::get_if<BlockCyclic>(&layout.distribution)) {
      const auto [height, width] = given->grid;
      const auto& named = given->ranks;
      const int turn =
          named.empty() ? rank : static_cast<int>(std::ranges::find(named, rank) - named.begin());
      if (turn >= height * width) return;
      const bool by_rows = given->grid_order == Order::row_major;
      rows = dealt_to(by_rows ? turn / width : turn % height, all_rows, given->block_rows, given->source_row,
                      height);
      cols = dealt_to(by_rows ? turn % width : turn / height, all_cols, given->block_cols, given->source_col,
                      width);
    } else if (const auto* holder = std::get_if<OnRank>(&layout.distribution);
               holder == nullptr || holder->rank == rank) {
      rows = dealt_to(0, all_rows, 1, 0, 1);
      cols = dealt_to(0, all_cols, 1, 0, 1);
    }
  }

  [[nodiscard]] Index leading(Order order) const {
    return std::ssize(order == Order::column_major ? rows : cols);
  }

  // The padding holds −7.
  template <Scalar T>
  [[nodiscard]] std::vector<T> array(const Layout& layout,
                                     const std::function<Dense::Value(Index, Index)>& entry) const {
    const bool by_columns = layout.order == Order::column_major;
    const auto ld = static_cast<std::size_t>(std::max(layout.leading_dimension, leading(layout.order)));
    std::vector<T> values(ld * (by_columns ? cols : rows).size(), T{-7});
    for (std::size_t j = 0; j < cols.size(); ++j) {
      for (std::size_t i = 0; i < rows.size(); ++i)
        values[by_columns ? i + j * ld : j + i * ld] = Dense::as<T>(entry(rows[i], cols[j]));
    }
    return values;
  }
};

}  // namespace tessera::test

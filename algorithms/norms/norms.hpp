#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "algorithms/distributed/slabs.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Waits for the result. `input_name` is as for measure_magnitudes.
template <Scalar T>
double norm(Norm kind, const TileView<T>& a, const char* input_name = nullptr);

// Of each column, as a vector: `max` and `infinity` are the same.
template <Scalar T>
std::vector<double> norms_of_columns(Norm kind, const TileView<T>& a, const char* input_name = nullptr);

// The weights that divide by these sizes. One of size 0 does not count.
LogWeights dividing_by(const std::vector<double>& sizes);

// The largest magnitude in each row, once each column is divided by its size.
template <Scalar T>
std::vector<double> relative_row_sizes(const TileView<T>& a, const std::vector<double>& column_sizes) {
  return measure_weighted(dividing_by(column_sizes), transpose(a), {}).largest();
}

// The 1-norm of a Hermitian or symmetric matrix, from its lower triangle. It is submitted now and read later,
// so that a factorization can start in between.
class SymmetricNorm {
 public:
  explicit SymmetricNorm(Index order) : order_(order) {}

  // Each column of tiles is included once, before it changes.
  template <Scalar T>
  void include(const TileView<T>& a, ColumnRange range, const char* input_name) {
    const TileView<T> columns = a.tiles(range.first, a.tile_rows(), range.first, range.end);
    const Index first = a.rows - columns.rows;
    parts_.emplace_back(first, measure_magnitudes(columns, Band::lower(), input_name));
    parts_.emplace_back(first, measure_magnitudes(transpose(columns), Band::strictly_upper()));
  }

  [[nodiscard]] double value();

 private:
  Index order_;
  std::vector<std::pair<Index, ColumnStats>> parts_;  // of the column sums from that column on
};

inline double largest_of(const std::vector<double>& values) {
  return values.empty() ? 0 : std::ranges::max(values);
}

}  // namespace tessera::detail

// Sinkhorn's iteration divides the columns and the rows by their sums in turn. Its limit does not depend on
// the units that a matrix came in, but on a sparse matrix it takes too long to get there. So it makes one
// sweep from each of several starts, which are exact for one kind of units each, and a few more from the
// best.
#include "algorithms/norms/balance.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "algorithms/distributed/slabs.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

struct Balanced {
  LogWeights rows;
  LogWeights cols;
  // The mean logarithm of the weights. With the sums fixed, more means a larger determinant, and Sinkhorn's
  // limit has the most.
  double potential = -std::numeric_limits<double>::infinity();
  bool is_full = false;
  bool has_settled = false;
};

// Reweights the columns to sums of 1, and returns their sizes from before. `plain` tells the empty ones.
template <Scalar T>
LineSizes normalize_columns(const LogWeights& rows, const TileView<T>& a, const LineSizes& plain,
                            LogWeights& cols) {
  ColumnStats stats = measure_weighted(rows, a, cols);
  LineSizes sizes{stats.sums(), stats.largest()};
  const auto is_in_range = [](double sum, double largest) { return largest == 0 || std::isnormal(sum); };
  if (!std::ranges::equal(sizes.sums, plain.largest, is_in_range)) {
    cols = as_weights(column_exponents(a, rounded(rows)));
    stats = measure_weighted(rows, a, cols);
    sizes = {stats.sums(), stats.largest()};
  }
  cols.resize(sizes.sums.size());
  for (std::size_t j = 0; j < cols.size(); ++j) cols[j] -= sizes.sums[j] > 0 ? std::log2(sizes.sums[j]) : 0;
  return sizes;
}

// The mean over the lines that are not empty, which the others then take.
double mean_weight(LogWeights& weights, const LineSizes& plain) {
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += plain.largest[i] > 0 ? weights[i] : 0;
  const double mean = sum / static_cast<double>(std::ssize(weights) - std::ranges::count(plain.largest, 0));
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = plain.largest[i] > 0 ? weights[i] : mean;
  return mean;
}

// Where a good part of each row is near its largest entry, all starts end alike.
bool are_full(const LineSizes& rows, Index length) {
  const double least = std::max(8.0, static_cast<double>(length) / 16);
  return std::ranges::equal(rows.sums, rows.largest,
                            [&](double sum, double largest) { return sum >= least * largest; });
}

// One bit of the determinant.
double least_gain(const Region& a) { return 1 / static_cast<double>(std::min(a.rows, a.cols)); }

template <Scalar T>
void sweep(const TileView<T>& a, const MatrixSizes& plain, Balanced& state) {
  normalize_columns(state.rows, a, plain.cols, state.cols);
  const LineSizes sizes = normalize_columns(state.cols, transpose(a), plain.rows, state.rows);
  const double before = std::exchange(
      state.potential, mean_weight(state.rows, plain.rows) + mean_weight(state.cols, plain.cols));
  state.is_full = are_full(sizes, a.cols);
  state.has_settled =
      are_within(state.is_full ? 4 : 1.25, sizes.sums) || state.potential < before + least_gain(a);
}

// In a band matrix, each row's unit shows in the entries that it shares with the next, whatever the units of
// the columns. A steady drift is taken for part of the matrix, since real units stay within bounds.
template <Scalar T>
LogWeights weights_along_diagonal(const TileView<T>& a) {
  ColumnStats lower = measure_magnitudes(a, {-1, -1});
  ColumnStats middle = measure_magnitudes(a, Band::diagonal());
  ColumnStats upper = measure_magnitudes(a, {1, 1});
  const LogWeights below = logarithms_of(lower.largest());
  const LogWeights on = logarithms_of(middle.largest());
  const LogWeights above = logarithms_of(upper.largest());
  LogWeights rows(on.size());
  for (std::size_t i = 1; i < rows.size(); ++i) {
    std::vector<double> steps{on[i - 1] - below[i - 1], above[i] - on[i]};
    std::erase_if(steps, [](double step) { return !std::isfinite(step); });
    rows[i] = rows[i - 1] + (steps.empty() ? 0 : std::midpoint(steps.front(), steps.back()));
  }
  const double drift = rows.back() / static_cast<double>(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] -= drift * static_cast<double>(i);
  return rows;
}

// LAPACK too leaves such a matrix as it is, and so the two choose the same pivots.
bool is_balanced(const MatrixSizes& sizes) {
  constexpr double factor = 10;
  return (are_within(factor, sizes.rows.sums) && are_within(factor, sizes.cols.sums)) ||
         (are_within(factor, sizes.rows.largest) && are_within(factor, sizes.cols.largest));
}

}  // namespace

bool are_within(double factor, const std::vector<double>& sizes) {
  const double least = sizes.empty() ? 0 : std::ranges::max(sizes) / factor;
  return std::ranges::all_of(sizes, [&](double size) { return size == 0 || size >= least; });
}

template <Scalar T>
MatrixSizes measure_lines(const TileView<T>& a, const char* input_name) {
  const std::vector<double> zeros(static_cast<std::size_t>(a.rows));
  MatrixSizes sizes{.rows = {zeros, zeros}, .cols = {}};
  for (const ColumnRange slab : slabs_of(a, Band::all())) {
    const TileView<T> columns = a.tiles(0, a.tile_rows(), slab.first, slab.end);
    ColumnStats down = measure_magnitudes(columns, Band::all(), input_name);
    ColumnStats across = measure_magnitudes(transpose(columns), Band::all());
    std::ranges::copy(down.sums(), std::back_inserter(sizes.cols.sums));
    std::ranges::copy(down.largest(), std::back_inserter(sizes.cols.largest));
    std::ranges::transform(across.sums(), sizes.rows.sums, sizes.rows.sums.begin(), std::plus{});
    std::ranges::transform(across.largest(), sizes.rows.largest, sizes.rows.largest.begin(),
                           std::ranges::max);
  }
  return sizes;
}
TESSERA_INSTANTIATE(measure_lines);

template <Scalar T>
DiagonalScaling balance(const TileView<T>& a, const MatrixSizes& sizes) {
  if (is_balanced(sizes) && !has_extreme<T>(sizes.cols.largest)) return {};
  Balanced best;
  const auto try_from = [&](LogWeights rows) {
    Balanced next{.rows = std::move(rows), .cols = {}};
    sweep(a, sizes, next);
    if (next.potential > best.potential + least_gain(a)) best = std::move(next);
  };
  LogWeights by_rows;
  for (const double largest : sizes.rows.largest) by_rows.push_back(largest > 0 ? -std::log2(largest) : 0);
  try_from({});
  if (!best.is_full) try_from(by_rows);
  if (!best.is_full && a.rows == a.cols) try_from(weights_along_diagonal(a));
  constexpr int further_sweeps = 5;
  for (int count = 0; count < further_sweeps && !best.has_settled; ++count) sweep(a, sizes, best);

  // A common factor may stand on either side. It goes to the columns.
  const auto [least, most] = std::ranges::minmax(best.rows);
  for (double& weight : best.rows) weight -= std::midpoint(least, most);
  for (double& weight : best.cols) weight += std::midpoint(least, most);
  return {rounded(best.rows), rounded(best.cols)};
}
TESSERA_INSTANTIATE(balance);

}  // namespace tessera::detail

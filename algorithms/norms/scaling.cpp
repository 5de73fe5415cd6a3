#include "algorithms/norms/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "codelets/entrywise/entry_operations.hpp"
#include "codelets/entrywise/scale.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Nothing for a column of zeros, or for one that has overflowed, which a later check reports.
std::optional<int> unbiased(double exponent) {
  if (exponent == 0 || !std::isfinite(exponent)) return std::nullopt;
  return static_cast<int>(exponent) - exponent_bias;
}

}  // namespace

template <Scalar T>
void scale_by_powers(const Exponents& rows, const TileView<T>& a, const Exponents& cols, Band band) {
  if (rows.empty() && cols.empty()) return;
  const SharedArray<int> left = padded(rows, a.rows);
  const SharedArray<int> right = padded(cols, a.cols);
  a.for_each_tile(
      [&](const Tile<T>& tile, Position corner) {
        scale_tile(left.slice(corner.row, tile.rows), tile, right.slice(corner.col, tile.cols),
                   band.from(corner.row, corner.col));
      },
      band);
}
TESSERA_INSTANTIATE(scale_by_powers);

template <Scalar T>
TileView<T> scaled_copy(const DiagonalScaling& scaling, const TileView<T>& a) {
  const TileStore::Shape shape{a.rows, a.cols, a.tile(), sizeof(T)};
  require_memory(a.graph(), shape.bytes_on_a_rank(a.graph().machine().grid), "a copy of the matrix");
  const TileView<T> result = copy_of(a);
  scale_by_powers(scaling.rows, result, scaling.cols);
  return result;
}
TESSERA_INSTANTIATE(scaled_copy);

template <Scalar T>
Exponents column_exponents(const TileView<T>& a, const Exponents& rows) {
  Exponents exponents;
  for (const double biased : measure_exponents(a, padded(rows, a.rows)).largest()) {
    exponents.push_back(-unbiased(biased).value_or(0));
  }
  return exponents;
}
TESSERA_INSTANTIATE(column_exponents);

template <Scalar T>
Exponents diagonal_exponents(const TileView<T>& a) {
  Exponents exponents;
  for (const T entry : load_diagonal(a))
    exponents.push_back(std::real(entry) > 0 ? -std::ilogb(std::real(entry)) / 2 : 0);
  return exponents;
}
TESSERA_INSTANTIATE(diagonal_exponents);

// Ruiz's iteration. Each sweep about halves the exponents that are left.
template <Scalar T>
Exponents symmetric_exponents(const TileView<T>& a) {
  constexpr int most_sweeps = 16;
  Exponents exponents(static_cast<std::size_t>(a.rows));
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const Exponents before = exponents;
    const SharedArray<int> rows(before);
    const std::vector<double> below = measure_exponents(a, rows, Band::lower()).largest();
    const std::vector<double> above = measure_exponents(transpose(a), rows, Band::strictly_upper()).largest();
    for (std::size_t j = 0; j < exponents.size(); ++j) {
      if (const std::optional<int> largest = unbiased(std::max(below[j], above[j])))
        exponents[j] -= (*largest + exponents[j]) / 2;
    }
    if (exponents == before) break;
  }
  return exponents;
}
TESSERA_INSTANTIATE(symmetric_exponents);

SharedArray<int> padded(Exponents exponents, Index length) {
  if (!exponents.empty()) exponents.resize(static_cast<std::size_t>(length));
  return SharedArray(std::move(exponents));
}

Exponents sum_of(Exponents first, const Exponents& second) {
  first.resize(std::max(first.size(), second.size()));
  std::transform(second.begin(), second.end(), first.begin(), first.begin(), std::plus{});
  return first;
}

Exponents rounded(const LogWeights& logarithms) {
  Exponents exponents;
  for (const double logarithm : logarithms) exponents.push_back(static_cast<int>(std::lround(logarithm)));
  return exponents;
}

LogWeights logarithms_of(std::vector<double> weights) {
  for (double& weight : weights) weight = std::log2(weight);
  return weights;
}

Exponents negated(Exponents exponents) {
  for (int& exponent : exponents) exponent = -exponent;
  return exponents;
}

}  // namespace tessera::detail

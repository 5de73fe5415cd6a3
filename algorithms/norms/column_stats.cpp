#include "algorithms/norms/column_stats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "algorithms/norms/measure_columns.hpp"
#include "codelets/entrywise/entry_operations.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Whichever task finds it, the entry that is reported is the first by columns.
struct RejectNonFinite {
  const char* input_name;
  Region view;
  Index order;

  void operator()(std::span<const ColumnSummary> summaries, Index column) const {
    if (input_name == nullptr) return;
    for (const ColumnSummary& summary : summaries) {
      if (const Index row = summary.first_non_finite; row != ColumnSummary::nowhere) {
        const Position at = view.stored(row, column);
        const Error error(ErrorKind::invalid_input,
                          fmt::format("{} has a NaN or an infinity at row {}, column {}", input_name,
                                      at.row + 1, at.col + 1),
                          at.row + 1);
        throw PlacedError(error, {order, column * view.rows + row});
      }
      ++column;
    }
  }
};

}  // namespace

SharedArray<Weight> weights_of(LogWeights logarithms, Index length) {
  if (!logarithms.empty()) logarithms.resize(static_cast<std::size_t>(length));
  std::vector<Weight> weights;
  for (const double logarithm : logarithms) {
    const double exponent = std::ceil(std::max(logarithm, -1e9));
    weights.push_back({std::exp2(logarithm - exponent), static_cast<int>(exponent)});
  }
  return SharedArray(std::move(weights));
}

const std::vector<ColumnSummary>& ColumnStats::local() {
  if (local_) return *local_;
  std::vector<ColumnSummary>& all = local_.emplace(future_.get_local());
  const auto columns = static_cast<std::size_t>(columns_);
  for (std::size_t slot = columns; slot < all.size() && !graph_->machine().is_model(); ++slot)
    all[slot % columns].include(all[slot]);
  all.resize(columns);
  return all;
}

template <class Value>
std::vector<Value> ColumnStats::combine(Value ColumnSummary::* member, Reduction reduction) {
  std::vector<Value> values;
  for (const ColumnSummary& summary : local()) values.push_back(summary.*member);
  graph_->comm().reduce(reduction, values);
  return values;
}
template std::vector<double> ColumnStats::combine(double ColumnSummary::*, Reduction);

std::optional<Position> ColumnStats::first_non_finite() {
  Index column = 0;
  for (const Index row : combine(&ColumnSummary::first_non_finite, Reduction::min)) {
    if (row != ColumnSummary::nowhere) return Position{row, column};
    ++column;
  }
  return std::nullopt;
}

template <Scalar T>
ColumnStats measure_magnitudes(const TileView<T>& a, Band band, const char* input_name) {
  const auto measure = [](auto& /*worker*/, Input<T> block, Input<T> /*other*/, Position /*corner*/) {
    return Magnitude<T>{block};
  };
  return measure_columns<T>(a, nullptr, band, measure, RejectNonFinite{input_name, a, a.graph().order()});
}
TESSERA_INSTANTIATE(measure_magnitudes);

template <Scalar T>
ColumnStats measure_weighted(const LogWeights& rows, const TileView<T>& a, const LogWeights& cols,
                             Band band) {
  const auto measure = [left = weights_of(rows, a.rows), right = weights_of(cols, a.cols)](
                           auto& worker, Input<T> block, Input<T> /*other*/, Position corner) {
    return WeightedMagnitude<T>{block, left.slice(corner.row, block.rows).on(worker),
                                right.slice(corner.col, block.cols).on(worker)};
  };
  return measure_columns<T>(a, nullptr, band, measure);
}
TESSERA_INSTANTIATE(measure_weighted);

template <Scalar T>
ColumnStats measure_shares(const TileView<T>& a, const TileView<T>& b) {
  const auto measure = [](auto& /*worker*/, Input<T> block, Input<T> other, Position /*corner*/) {
    return RelativeMagnitude<T>{block, other};
  };
  return measure_columns<T>(a, &b, Band::all(), measure);
}
TESSERA_INSTANTIATE(measure_shares);

template <Scalar T>
ColumnStats measure_squares(const TileView<T>& a, Band band, double unit, std::vector<double> column_units) {
  const auto measure = [unit, units = SharedArray(std::move(column_units))](
                           auto& worker, Input<T> block, Input<T> /*other*/, Position corner) {
    return SquaredRatio<T>{block, unit, units.slice(corner.col, block.cols).on(worker)};
  };
  return measure_columns<T>(a, nullptr, band, measure);
}
TESSERA_INSTANTIATE(measure_squares);

template <Scalar T>
ColumnStats measure_products(std::complex<double> phase, const TileView<T>& a, const TileView<T>& b) {
  const auto measure = [=](auto& /*worker*/, Input<T> block, Input<T> other, Position /*corner*/) {
    return PartOfProduct<T>{block, other, number(phase)};
  };
  return measure_columns<T>(a, &b, Band::all(), measure);
}
TESSERA_INSTANTIATE(measure_products);

template <Scalar T>
ColumnStats measure_exponents(const TileView<T>& a, const SharedArray<int>& row_exponents, Band band) {
  const auto measure = [=](auto& worker, Input<T> block, Input<T> /*other*/, Position corner) {
    return BiasedExponent<T>{block, row_exponents.slice(corner.row, block.rows).on(worker)};
  };
  return measure_columns<T>(a, nullptr, band, measure);
}
TESSERA_INSTANTIATE(measure_exponents);

}  // namespace tessera::detail

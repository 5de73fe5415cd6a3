// What the eigensolvers give, and how they are told which part of it is wanted.
#pragma once

#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/permute.hpp"

namespace tessera::detail {

struct IndexRange {
  Index first;
  Index count;
};

// From all values, in their final order, to those whose vectors are wanted.
template <class R>
using Choose = std::function<IndexRange(const std::vector<R>& values)>;

inline constexpr auto choose_all = [](const auto& values) { return IndexRange{0, std::ssize(values)}; };

template <Scalar T>
struct Eigenpairs {
  std::vector<Real<T>>
      values;           // all, ascending, and on every rank; one beyond the precision's range is infinite
  Index first = 0;      // the value of the first vector
  TileView<T> vectors;  // a whole matrix, whose columns have any phase
};

template <class R>
std::vector<R> values_times_power(std::vector<R> values, int exponent) {
  for (R& value : values) value = std::ldexp(value, exponent);
  return values;
}

// For a problem whose values have been divided by 2^exponent.
template <class R>
Choose<R> choose_scaled(const Choose<R>& choose, int exponent) {
  return [=](const std::vector<R>& values) { return choose(values_times_power(values, exponent)); };
}

// A whole matrix: the view itself, or a copy of those columns.
template <Scalar T>
TileView<T> columns_in(IndexRange range, const TileView<T>& whole) {
  return range.count == whole.cols ? whole : copy_of(part(whole, 0, range.first, whole.rows, range.count));
}

// The rows of tiles take turns, so that the pack buffers of one serve the next.
template <Scalar T>
void permute_columns(const Permutation& order, const TileView<T>& a) {
  const RowExchange exchange(order, a.col_tiling());
  for (Index i = 0; i < a.tile_rows(); ++i) exchange.apply({i / a.row_tiling().period}, transpose(a.row(i)));
}

}  // namespace tessera::detail

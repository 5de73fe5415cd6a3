// The values that define a structured matrix, for an order at which no rank should hold them all.
#pragma once

#include <functional>
#include <utility>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

namespace detail {
template <Scalar T>
class TallInput;
}  // namespace detail

/// Describes an array, and is read only during the call that it is passed to.
template <Scalar T>
class TallArray {
 public:
  /// A rank calls entry(i, j) for the rows that it keeps, on the calling thread. If that throws on any rank,
  /// the call fails on all.
  [[nodiscard]] static TallArray by_function(Index rows, Index cols, std::function<T(Index, Index)> entry) {
    return {rows, std::move(entry), 0, {nullptr, 0, cols}};
  }

  /// This rank has the rows from `first_row` on. The ranks' pieces may have any heights and any order, and
  /// hold each row once. An empty one has the same number of columns as the others.
  [[nodiscard]] static TallArray by_pieces(Index rows, Index first_row, HostArray<const T> piece) {
    return {rows, nullptr, first_row, piece};
  }

 private:
  friend class detail::TallInput<T>;
  TallArray(Index rows, std::function<T(Index, Index)> entry, Index first_row, HostArray<const T> piece)
      : rows_(rows), entry_(std::move(entry)), first_row_(first_row), piece_(piece) {}

  Index rows_;
  std::function<T(Index, Index)> entry_;
  Index first_row_;
  HostArray<const T> piece_;
};

}  // namespace tessera

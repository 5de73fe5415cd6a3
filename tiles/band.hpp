#pragma once

#include <algorithm>

#include "tessera/types.hpp"
#include "tiles/region.hpp"

namespace tessera::detail {

// The entries (i, j) with first ≤ j − i ≤ last: a triangle, a band, a diagonal or everything.
struct Band {
  static constexpr Index unbounded = Index{1} << 48;

  Index first = -unbounded;
  Index last = unbounded;

  static constexpr Band all() { return {}; }
  static constexpr Band diagonal() { return {0, 0}; }
  static constexpr Band lower() { return {-unbounded, 0}; }
  static constexpr Band upper() { return {0, unbounded}; }
  static constexpr Band strictly_lower() { return {-unbounded, -1}; }
  static constexpr Band strictly_upper() { return {1, unbounded}; }
  static constexpr Band of(Triangle triangle, Diagonal diagonal = Diagonal::stored) {
    const Band band = diagonal == Diagonal::unit ? strictly_lower() : lower();
    return triangle == Triangle::lower ? band : band.transposed();
  }

  [[nodiscard]] constexpr Band transposed() const { return {-last, -first}; }

  // In the coordinates of the part that starts at (i, j).
  [[nodiscard]] constexpr Band from(Index i, Index j) const { return {first + i - j, last + i - j}; }

  // Column j has its rows [begin, end).
  [[nodiscard]] constexpr Index begin(Index j) const { return std::max<Index>(j - last, 0); }
  [[nodiscard]] constexpr Index end(Index j, Index rows) const { return std::min(j - first + 1, rows); }

  [[nodiscard]] bool touches(const Region& x) const {
    return !x.is_empty() && first < x.cols && last > -x.rows;
  }
  [[nodiscard]] bool covers(const Region& x) const { return first <= 1 - x.rows && last >= x.cols - 1; }
};

}  // namespace tessera::detail

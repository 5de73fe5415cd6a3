#pragma once

#include <cstdint>

#include "tessera/types.hpp"

namespace tessera {

/// A part of a spectrum. A call that gets one which does not fit its matrix throws `invalid_argument`.
class Selection {
 public:
  [[nodiscard]] static Selection all() { return Selection(Kind::all); }
  [[nodiscard]] static Selection lowest(Index count) { return indices(0, count); }
  [[nodiscard]] static Selection highest(Index count) { return Selection(Kind::highest, 0, count); }

  /// `count` values from number `first` on, where the lowest is number 0.
  [[nodiscard]] static Selection indices(Index first, Index count) {
    return Selection(Kind::indices, first, count);
  }

  /// The values w with low < w ≤ high, as in LAPACK. Either end may be infinite.
  [[nodiscard]] static Selection interval(double low, double high) {
    return Selection(Kind::interval, 0, 0, low, high);
  }

  /// The most values that it can hold of so many.
  [[nodiscard]] Index most_of(Index n) const {
    return kind == Kind::indices || kind == Kind::highest ? count : n;
  }

  enum class Kind : std::uint8_t { all, indices, highest, interval };

  Kind kind;
  Index first;
  Index count;
  double low;
  double high;

 private:
  explicit Selection(Kind its_kind, Index from = 0, Index how_many = 0, double above = 0, double up_to = 0)
      : kind(its_kind), first(from), count(how_many), low(above), high(up_to) {}
};

}  // namespace tessera

// The arithmetic of block-cyclic distributions, one dimension at a time. GPU kernels use it too.
#pragma once

#include <algorithm>

#include "tessera/types.hpp"

namespace tessera::detail {

// Of a range of rows, or of columns, those that one place holds when blocks of them are distributed in turn.
// They are adjacent in that place's array.
class BlockCyclicRange {
 public:
  // The range is [start, start + length), and the place gets block number `turn` first.
  constexpr BlockCyclicRange(Index block, Index places, Index turn, Index start, Index length)
      : block_(places == 1 ? start + length + 1 : std::min(block, start + length + 1)),
        places_(places),
        turn_(turn),
        start_(start),
        first_(held_before(start)),
        count_(held_before(start + length) - first_) {}

  [[nodiscard]] constexpr BlockCyclicRange part(Index start, Index length) const {
    return {block_, places_, turn_, start_ + start, length};
  }

  // Where they start in the array, and how many they are.
  [[nodiscard]] constexpr Index first() const { return first_; }
  [[nodiscard]] constexpr Index count() const { return count_; }

  // Where the k-th of them lies in the range.
  constexpr Index operator[](Index k) const {
    const Index local = first_ + k;
    return (local / block_ * places_ + turn_) * block_ + local % block_ - start_;
  }

  // How many of them lie before this line of the range.
  [[nodiscard]] constexpr Index before(Index line) const {
    return line <= 0 ? 0 : std::min(held_before(start_ + line) - first_, count_);
  }

  // How many from the k-th on belong to its block.
  [[nodiscard]] constexpr Index rest_of_block(Index k) const { return block_ - (first_ + k) % block_; }

 private:
  [[nodiscard]] constexpr Index held_before(Index line) const {
    const Index round = block_ * places_;
    return line / round * block_ + std::clamp<Index>(line % round - turn_ * block_, 0, block_);
  }

  Index block_;
  Index places_;
  Index turn_;
  Index start_;
  Index first_;
  Index count_;
};

}  // namespace tessera::detail

// Sums of tiles that lie on several ranks.
#pragma once

#include <algorithm>

#include "codelets/entrywise/add.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Adds the other terms to the first, in a binomial tree, and leaves garbage in them.
template <Scalar T>
void reduce_to_first(Priority priority, const TileList<T>& terms) {
  for (std::size_t gap = 1; gap < terms.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < terms.size(); i += 2 * gap)
      geadd(priority, 1, terms[i + gap], 1, terms[i]);
  }
}

// For a tile to which many ranks add. Each sums its own terms, so that the tile does not travel for each.
template <Scalar T>
class PartialSums {
 public:
  explicit PartialSums(const Tile<T>& target) : sums_{target} {}

  // What a task at this place should add to.
  [[nodiscard]] Tile<T> at(Owner place) {
    const auto found =
        std::ranges::find(sums_, place.rank, [](const Tile<T>& sum) { return sum.owner().rank; });
    return found != sums_.end() ? *found : sums_.emplace_back(scratch_like(sums_[0], place));
  }

  void add_to_target(Priority priority) {
    reduce_to_first(priority, sums_);
    sums_.resize(1);
  }

 private:
  TileList<T> sums_;
};

// One for each tile of a view, by columns.
template <Scalar T>
std::vector<PartialSums<T>> partial_sums_of(const TileList<T>& targets) {
  return {targets.begin(), targets.end()};
}

}  // namespace tessera::detail

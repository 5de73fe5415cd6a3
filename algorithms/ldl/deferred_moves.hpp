#pragma once

#include <numeric>
#include <utility>
#include <vector>

#include "algorithms/distributed/permute.hpp"

namespace tessera::detail {

// The moves of rows that the finished columns of L still have to follow. Taken together, they move each row
// of a column once.
class DeferredMoves {
 public:
  // Of the rows from `done` on, for the columns before it. `done` never falls.
  void add(Index done, const Permutation& permutation) {
    std::vector<RowMove> moves = moves_of(permutation);
    for (RowMove& move : moves) move = {done + move.from, done + move.to};
    if (!moves.empty()) steps_.push_back({done, std::move(moves)});
  }

  template <Scalar T>
  void apply(Priority priority, const TileView<T>& l) {
    // Where each row ends up, if it follows the steps from the present one on.
    Permutation destination(static_cast<std::size_t>(steps_.empty() ? 0 : l.rows));
    std::iota(destination.begin(), destination.end(), 0);
    while (!steps_.empty()) {
      auto [done, moves] = std::move(steps_.back());
      steps_.pop_back();
      for (RowMove& move : moves) move.to = destination[static_cast<std::size_t>(move.to)];
      for (const auto [from, to] : moves) destination[static_cast<std::size_t>(from)] = to;
      const Index left = steps_.empty() ? 0 : steps_.back().done;
      if (left < done) permute_rows(inverted(destination), part(l, 0, left, l.rows, done - left), priority);
    }
  }

 private:
  struct Moves {
    Index done;
    std::vector<RowMove> moves;
  };
  std::vector<Moves> steps_;
};

}  // namespace tessera::detail

// Numbers the memories that tiles live in: one for each GPU, or on CPUs, one for each rank.
#pragma once

#include "runtime/graph.hpp"

namespace tessera::detail {

class Memories {
 public:
  explicit Memories(const Graph& graph)
      : ranks_(graph.machine().ranks()), per_rank_(graph.machine().gpus_per_rank) {}

  [[nodiscard]] Index count() const { return ranks_ * per_rank_; }
  [[nodiscard]] Index of(Home home) const { return home.rank + home.gpu % per_rank_ * ranks_; }

  // Deals homes out in turn.
  [[nodiscard]] Home home(Index turn) const {
    return {static_cast<int>(turn % ranks_), static_cast<int>(turn / ranks_ % per_rank_)};
  }

 private:
  Index ranks_;
  Index per_rank_;
};

}  // namespace tessera::detail

// What is wrong with the way in which a job was launched.
#pragma once

#include <string>
#include <vector>

#include "runtime/machine/placement.hpp"
#include "tessera/checkup.hpp"

namespace tessera::detail {

struct RankFacts {
  const Placement* placement;
  bool computes_on_gpus = false;
  bool is_held_back_by_blas = false;
};

// The same sentences on every rank. Collective.
[[nodiscard]] std::vector<std::string> problems_of_placement(const Communicator& comm, const RankFacts& own);

// Ranks that reach less than half of what most do.
[[nodiscard]] std::vector<std::string> problems_of_speed(const std::vector<RankCheckup>& ranks);

}  // namespace tessera::detail

// A function that is written once for both devices computes each of its values with a team: the lanes of a
// vector on the CPU, a few threads on the GPU. All of the team take the same branches, and share its long
// loops:
//
//   team.reduce(begin, end, neutral, combine, term)  combines term(i) over [begin, end), in a fixed order.
#pragma once

#include <array>

#include "codelets/vectorized.hpp"
#include "runtime/starpu/worker.hpp"

namespace tessera::detail {

inline constexpr int team_size = 8;

// `evaluate` sets values[i] = function(team, first + i) for i below `count`.
namespace cpu {

struct Team {
  template <class Value, class Combine, class Term>
  [[nodiscard]] Value reduce(Index begin, Index end, Value neutral, Combine combine, const Term& term) const {
    std::array<Value, team_size> lanes;
    lanes.fill(neutral);
    Index i = begin;
    for (; i + team_size <= end; i += team_size) {
      for (std::size_t lane = 0; lane < lanes.size(); ++lane)
        lanes[lane] = combine(lanes[lane], term(i + static_cast<Index>(lane)));
    }
    Value result = neutral;
    for (; i < end; ++i) result = combine(result, term(i));
    for (const Value& lane : lanes) result = combine(result, lane);
    return result;
  }
};

template <class Function>
void evaluate(Worker& /*worker*/, Function function, Index first, Index count,
              typename Function::Value* values) {
  vectorized([&] {
    for (Index i = 0; i < count; ++i) values[i] = function(Team{}, first + i);
  });
}

}  // namespace cpu

namespace gpu {

template <class Function>
void evaluate(Worker& worker, Function function, Index first, Index count, typename Function::Value* values);

}  // namespace gpu

}  // namespace tessera::detail

#include <array>
#include <cstring>

#include "codelets/entrywise/entries.cuh"
#include "codelets/spectral/chase.hpp"
#include "codelets/spectral/columns.hpp"
#include "codelets/spectral/merge_vectors.hpp"
#include "codelets/spectral/sturm.hpp"
#include "codelets/spectral/team.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int teams_per_block = 16;

// Neighbouring threads of a warp. Each gets the same bits from `reduce`, as long as `combine` commutes.
struct Team {
  template <class Value, class Combine, class Term>
  [[nodiscard]] __device__ Value reduce(Index begin, Index end, Value neutral, Combine combine,
                                        const Term& term) const {
    Value result = neutral;
    for (Index i = begin + threadIdx.x % team_size; i < end; i += team_size)
      result = combine(result, term(i));
    for (int distance = 1; distance < team_size; distance *= 2)
      result = combine(result, exchange(result, distance));
    return result;
  }

  template <class Value>
  static __device__ Value exchange(Value value, int distance) {
    const unsigned members = ((1U << team_size) - 1) << (threadIdx.x % warpSize / team_size * team_size);
    std::array<double, sizeof(Value) / sizeof(double)> words;  // NOLINT(bugprone-sizeof-expression): may be 1
    memcpy(&words, &value, sizeof(Value));
    for (double& word : words) word = __shfl_xor_sync(members, word, distance);
    memcpy(&value, &words, sizeof(Value));
    return value;
  }
};

template <class Function>
__global__ void evaluate_by_teams(Function function, Index first, Index count,
                                  typename Function::Value* values) {
  const Index i = Index{blockIdx.x} * teams_per_block + threadIdx.x / team_size;
  if (i >= count) return;
  const auto value = function(Team{}, first + i);
  if (threadIdx.x % team_size == 0) values[i] = value;
}

}  // namespace

template <class Function>
void evaluate(Worker& worker, Function function, Index first, Index count, typename Function::Value* values) {
  launch(worker, evaluate_by_teams<Function>, blocks_for(count, teams_per_block), teams_per_block * team_size,
         function, first, count, values);
}

template decltype(evaluate<FindSecularRoot>) evaluate<FindSecularRoot>;
template decltype(evaluate<RecomputeWeight>) evaluate<RecomputeWeight>;
template decltype(evaluate<SecularVectorLength>) evaluate<SecularVectorLength>;
template decltype(evaluate<LocateEigenvalue>) evaluate<LocateEigenvalue>;

TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, FormMergeVectors);
TESSERA_INSTANTIATE_FOR(for_each_entry, CopyReflectors);
TESSERA_INSTANTIATE_FOR(for_each_entry, FindLeading);
TESSERA_INSTANTIATE_FOR(for_each_entry, ScaleColumns);
TESSERA_INSTANTIATE_FOR(for_each_entry, CopyReal);

}  // namespace tessera::detail::gpu

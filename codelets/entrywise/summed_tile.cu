#include <algorithm>

#include "codelets/entrywise/entries.cuh"
#include "codelets/entrywise/mismatch.hpp"
#include "codelets/entrywise/summed_tile.hpp"
#include "codelets/warp.cuh"

namespace tessera::detail::gpu {
namespace {

constexpr int threads = 256;
constexpr int rows_per_thread = 128;

// Neighbouring threads read neighbouring memory: a warp shares a stored column, or each thread takes a
// stretch of a stored row.
template <Scalar T, bool transposed, bool weighted>
__global__ void __launch_bounds__(threads)
    add_terms(const SummedTile<T>* tiles, Index stretches, ColumnSummary* summaries) {
  constexpr int sharers = transposed ? 1 : lanes;
  const SummedTile<T> tile = tiles[blockIdx.x / stretches];
  const Index j = (Index{blockIdx.y} * threads + threadIdx.x) / sharers;
  if (j >= tile.shape.cols) return;
  const Index first = blockIdx.x % stretches * rows_per_thread * sharers;
  const Index begin = std::max(first, tile.band.begin(j));
  const Index end = std::min(first + rows_per_thread * sharers, tile.band.end(j, tile.shape.rows));
  const int lane = static_cast<int>(threadIdx.x % sharers);

  double sum = 0;
  double largest = 0;
  const auto term = [&](Index i) { return weighted ? tile.weighted(i, j) : tile.entries(i, j); };
  const auto include = [&](double value) {
    sum += value;
    largest = fmax(largest, value);
  };
  // Many loads must be under way at once.
  constexpr int batch = 8;
  Index i = begin + lane;
  for (; i + (batch - 1) * sharers < end; i += batch * sharers) {
    double values[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) values[k] = term(i + k * sharers);
#pragma unroll
    for (const double value : values) include(value);
  }
  for (; i < end; i += sharers) include(term(i));

  for (int half = sharers / 2; half > 0; half /= 2) {
    sum += __shfl_down_sync(all_lanes, sum, half);
    largest = fmax(largest, __shfl_down_sync(all_lanes, largest, half));
  }
  if (lane != 0 || begin >= end) return;
  atomicAdd(&summaries[j].sum, sum);
  // Positive numbers have the order of their bits.
  atomicMax(reinterpret_cast<long long*>(&summaries[j].largest), __double_as_longlong(largest));
}

}  // namespace

template <Scalar T>
void sum_columns(Worker& worker, std::span<const SummedTile<T>> tiles, ColumnSummary* summaries) {
  const Region& shape = tiles.front().shape;
  const bool weighted = tiles.front().weights != nullptr;
  const Index sharers = shape.transposed ? 1 : lanes;
  Index stretches = 0;
  for (const SummedTile<T>& tile : tiles)
    stretches = std::max<Index>(stretches, blocks_for(tile.shape.rows, rows_per_thread * sharers));
  const auto by_rows = weighted ? add_terms<T, true, true> : add_terms<T, true, false>;
  const auto by_columns = weighted ? add_terms<T, false, true> : add_terms<T, false, false>;
  const dim3 blocks(static_cast<unsigned>(std::ssize(tiles) * stretches),
                    blocks_for(shape.cols * sharers, threads));
  launch(worker, shape.transposed ? by_rows : by_columns, blocks, threads, worker.upload(tiles), stretches,
         summaries);
}
TESSERA_INSTANTIATE(sum_columns);

TESSERA_INSTANTIATE_FOR(summarize_columns, Fingerprint);
TESSERA_INSTANTIATE_FOR(summarize_columns, Mismatch);

}  // namespace tessera::detail::gpu

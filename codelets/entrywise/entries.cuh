// The GPU's loops over entries. A .cu file instantiates them for its operations.
#pragma once

#include <bit>

#include "codelets/entrywise/entries.hpp"
#include "codelets/launch.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {

// A thread block takes a square of entries, so that a transposed operand is read through the cache.
inline constexpr int patch = 32;
inline constexpr int patch_lines_at_once = 8;

inline unsigned patches_of(const Region& shape) {
  return blocks_for(shape.rows, patch) * blocks_for(shape.cols, patch);
}

template <class Operation>
__device__ void visit_patch(const Region& shape, const Band& band, const Operation& operation) {
  const Index patches_down = (std::max<Index>(shape.rows, 1) + patch - 1) / patch;
  const Index first_row = blockIdx.x % patches_down * patch;
  const Index first_col = blockIdx.x / patches_down * patch;
#pragma unroll
  for (unsigned step = 0; step < patch; step += patch_lines_at_once) {
    const unsigned line = threadIdx.y + step;
    const Index i = first_row + (shape.transposed ? line : threadIdx.x);
    const Index j = first_col + (shape.transposed ? threadIdx.x : line);
    if (j < shape.cols && i >= band.begin(j) && i < band.end(j, shape.rows)) operation(i, j);
  }
}

template <class Operation>
__global__ void visit_patches(Region shape, Band band, Operation operation) {
  visit_patch(shape, band, operation);
}

inline constexpr unsigned summary_threads = 512;

// A column has `lanes` threads in each of the grid's rows, which write summaries of their own. The order of
// the additions is fixed, so the sums are the same on every run.
template <class Measure>
__global__ void __launch_bounds__(summary_threads)
    summarize(Region shape, Band band, Index first_row, Measure measure, unsigned lanes,
              ColumnSummary* summaries) {
  constexpr int loads_in_flight = 8;
  alignas(ColumnSummary) __shared__ char memory[sizeof(ColumnSummary) * summary_threads];
  const unsigned columns = summary_threads / lanes;
  const unsigned column = shape.transposed ? threadIdx.x % columns : threadIdx.x / lanes;
  const unsigned lane = shape.transposed ? threadIdx.x / columns : threadIdx.x % lanes;
  ColumnSummary* partial = reinterpret_cast<ColumnSummary*>(memory) + column * lanes;
  const Index j = Index{blockIdx.x} * columns + column;

  ColumnSummary summary;
  const Index end = j < shape.cols ? band.end(j, shape.rows) : 0;
  const Index step = lanes * gridDim.y;
  for (Index i = band.begin(j) + lane + lanes * blockIdx.y; i < end; i += loads_in_flight * step) {
    double measures[loads_in_flight];
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) measures[k] = measure(std::min(i + k * step, end - 1), j);
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) {
      if (i + k * step < end) summary.include(first_row + i + k * step, measures[k]);
    }
  }
  partial[lane] = summary;
  for (unsigned half = lanes / 2; half > 0; half /= 2) {
    __syncthreads();
    if (lane < half) partial[lane].include(partial[lane + half]);
  }
  if (lane > 0 || j >= shape.cols) return;
  if (gridDim.y == 1) {
    summaries[j].include(partial[0]);
  } else {
    summaries[j * gridDim.y + blockIdx.y] = partial[0];
  }
}

struct IncludeParts {
  const ColumnSummary* parts;
  unsigned count;
  ColumnSummary* summaries;
  __device__ void operator()(Index j, Index /*unused*/) const {
    ColumnSummary summary = summaries[j];
    for (unsigned k = 0; k < count; ++k) summary.include(parts[j * count + k]);
    summaries[j] = summary;
  }
};

template <class Operation>
void for_each_entry(Worker& worker, const Region& shape, Band band, Operation operation) {
  if (!band.touches(shape)) return;
  launch(worker, visit_patches<Operation>, patches_of(shape), dim3(patch, patch_lines_at_once), shape, band,
         operation);
}

template <class Measure>
void summarize_columns(Worker& worker, const Region& shape, Band band, Index first_row, Measure measure,
                       ColumnSummary* summaries) {
  if (!band.touches(shape)) return;
  // Long columns get a thread block each, and a few very long ones several.
  constexpr Index rows_for_a_block = 16384;
  unsigned lanes = shape.rows > 256 * shape.cols || shape.rows >= rows_for_a_block / 2 ? summary_threads : 64;
  if (shape.transposed)
    lanes = std::bit_floor(static_cast<unsigned>(std::clamp<Index>(shape.rows / 16, 1, 64)));
  const unsigned across = blocks_for(shape.cols, summary_threads / lanes);
  const unsigned parts =
      std::min(blocks_for(shape.rows, rows_for_a_block), std::clamp(512 / across, 1U, 32U));
  ColumnSummary* const written = parts == 1 ? summaries : worker.scratch<ColumnSummary>(parts * shape.cols);
  launch(worker, summarize<Measure>, dim3(across, parts), summary_threads, shape, band, first_row, measure,
         lanes, written);
  if (parts > 1)
    for_each_entry(worker, {{}, shape.cols, 1}, Band::all(), IncludeParts{written, parts, summaries});
}

}  // namespace tessera::detail::gpu

// The GPU's loops over entries. A .cu file instantiates them for its operations.
#pragma once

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

// The order of the additions is fixed, so the sums are the same on every run.
template <unsigned summary_columns, class Measure>
__global__ void summarize(Region shape, Band band, Index first_row, Measure measure,
                          ColumnSummary* summaries) {
  constexpr unsigned summary_lanes = summary_threads / summary_columns;
  alignas(ColumnSummary) __shared__ char memory[sizeof(ColumnSummary) * summary_threads];
  const unsigned column = shape.transposed ? threadIdx.x % summary_columns : threadIdx.x / summary_lanes;
  const unsigned lane = shape.transposed ? threadIdx.x / summary_columns : threadIdx.x % summary_lanes;
  ColumnSummary* partial = reinterpret_cast<ColumnSummary*>(memory) + column * summary_lanes;
  const Index j = Index{blockIdx.x} * summary_columns + column;

  ColumnSummary summary;
  const Index end = j < shape.cols ? band.end(j, shape.rows) : 0;
#pragma unroll 8
  for (Index i = band.begin(j) + lane; i < end; i += summary_lanes)
    summary.include(first_row + i, measure(i, j));
  partial[lane] = summary;
  for (unsigned half = summary_lanes / 2; half > 0; half /= 2) {
    __syncthreads();
    if (lane < half) partial[lane].include(partial[lane + half]);
  }
  if (lane == 0 && j < shape.cols) summaries[j].include(partial[0]);
}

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
  // A few long vectors get a thread block each.
  const bool is_tall = !shape.transposed && shape.rows > 256 * shape.cols;
  launch(worker, is_tall ? summarize<1, Measure> : summarize<8, Measure>,
         blocks_for(shape.cols, is_tall ? 1 : 8), summary_threads, shape, band, first_row, measure,
         summaries);
}

}  // namespace tessera::detail::gpu

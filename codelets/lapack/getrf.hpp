// P A = L U with partial pivoting, for a column of tiles.
#pragma once

#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "runtime/graph/host_future.hpp"
#include "runtime/graph/priority.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

inline constexpr GpuKernel getrf_kernel{0.7, 3.1e-6, 0.35};

// C = C − L U, for the widest products within a GPU's panel. Empty for plain ones.
template <Scalar T>
using WideUpdate = std::function<void(gpu::Worker& worker, Input<T> l, Input<T> u, Block<T> c)>;

// Runs where the first tile lives. The pivots are LAPACK's, counted from 1 at the panel's first row.
template <Scalar T>
HostFuture<Index> getrf(Priority priority, const std::vector<Tile<T>>& panel,
                        const WideUpdate<T>& wide_update = {});

// For a block that is seen as it is stored. The pivots are in host memory.
namespace cpu {
template <Scalar T>
void getrf(Worker& worker, Block<T> a, std::span<Index> pivots);
}

namespace gpu {
template <Scalar T>
void getrf(Worker& worker, Block<T> a, std::span<Index> pivots, const WideUpdate<T>& wide_update = {});
}

// Factorizes a block that is not wider than tall, and returns the rows that its pivots came from.
template <class Worker, Scalar T>
std::vector<Index> pivot_rows_by_getrf(Worker& worker, Block<T> a) {
  std::vector<Index> swaps(static_cast<std::size_t>(a.cols));
  getrf(worker, a, swaps);
  std::vector<Index> rows(static_cast<std::size_t>(a.rows));
  std::iota(rows.begin(), rows.end(), 0);
  for (std::size_t k = 0; k < swaps.size(); ++k)
    std::swap(rows[k], rows.at(static_cast<std::size_t>(swaps[k] - 1)));
  rows.resize(swaps.size());
  return rows;
}

}  // namespace tessera::detail

// P A = L U with partial pivoting, for a column of tiles.
#pragma once

#include <span>
#include <vector>

#include "runtime/priority.hpp"
#include "runtime/reply.hpp"
#include "runtime/worker.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Runs where the first tile lives. The pivots are LAPACK's, counted from 1 at the panel's first row.
template <Scalar T>
Reply<Index> getrf(Priority priority, const std::vector<Tile<T>>& panel);

// For a block that is seen as it is stored. The pivots are in host memory.
namespace cpu {
template <Scalar T>
void getrf(Worker& worker, Block<T> a, std::span<Index> pivots);
}

namespace gpu {
template <Scalar T>
void getrf(Worker& worker, Block<T> a, std::span<Index> pivots);
}

}  // namespace tessera::detail

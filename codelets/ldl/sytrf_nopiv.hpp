// A = L D Lᴴ without pivoting, for a diagonal tile and for those below it.
#pragma once

#include "runtime/graph/priority.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Leaves D on the diagonal and L below it. Throws `zero_pivot`, counting from `first_row`.
template <Scalar T>
void sytrf_nopiv(Priority priority, Symmetry symmetry, const Tile<T>& a, Index first_row);

// Turns a tile below the diagonal tile `factors` into its part of L, and returns its part of L D.
template <Scalar T>
Tile<T> solve_for_multipliers(Priority priority, Symmetry symmetry, const Tile<T>& factors, const Tile<T>& a);

// That part of L D again, from its part of L.
template <Scalar T>
Tile<T> times_diagonal(Priority priority, const Tile<T>& l, const Tile<T>& factors);

// The largest block that is eliminated column by column. It fits a GPU's shared memory.
template <Scalar T>
inline constexpr int unblocked_ldl_size = sizeof(T) > sizeof(double) ? 32 : 64;

namespace gpu {
template <Scalar T>
void sytf2_nopiv(Worker& worker, Symmetry symmetry, Block<T> a);
}

}  // namespace tessera::detail

// The leaves of divide and conquer. They are bound by latency, so LAPACK solves them on a CPU whatever the
// device, and in double precision. Their values go to the slots, in any order, and their vectors to tiles of
// their size.
#pragma once

#include "codelets/shared_array.hpp"
#include "runtime/graph/host_future.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// For the symmetric tridiagonal matrix with diagonal d and subdiagonal e.
template <std::floating_point R>
void solve_tridiagonal_leaf(const SharedArray<double>& d, const SharedArray<double>& e,
                            const Tile<R>& vectors, const HostFuture<double>::Slots& values);

// Stands for the singular value 0 that a matrix has for its missing last row. Its left vector is that row's.
inline constexpr double missing_row = -1;

// For the upper bidiagonal matrix with diagonal d and superdiagonal e. If d is one short, the last row is
// missing.
template <std::floating_point R>
void solve_bidiagonal_leaf(const SharedArray<double>& d, const SharedArray<double>& e, const Tile<R>& left,
                           const Tile<R>& right, const HostFuture<double>::Slots& values);

}  // namespace tessera::detail

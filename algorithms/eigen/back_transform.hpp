#pragma once

#include "algorithms/eigen/bulge_chasing.hpp"

namespace tessera::detail {

// C = op(Q) C, in as many leading rows as the band had. C is any view with at least one column.
template <Scalar T>
void apply_chase_reflectors(Op op, const ChaseReflectors<T>& q, const TileView<T>& c);

}  // namespace tessera::detail

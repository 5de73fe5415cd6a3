#pragma once

#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Zeros, stored as the device's kernel wants them.
template <Scalar T>
Tile<T> blank_strip(Graph& graph, Owner owner, Index rows, Index cols);

// C = op(Q) C, where Q is the product of the reflectors in some rows of a whole record, which start with a
// step. C is part of a strip. It starts where the first of them does, which for the widest band is an even
// row, and ends with the last of them.
template <Scalar T>
void reflect_strip(Priority priority, Op op, Index width, const Tile<T>& reflectors, const Tile<T>& c);

}  // namespace tessera::detail

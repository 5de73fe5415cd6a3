// C = A B + C, with each entry summed in short runs. Where the terms are alike, a GPU's one long sum rounds
// the same way at every step, and its error grows with its length.
#pragma once

#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

template <Scalar T>
void add_product_in_runs(Priority priority, const Tile<T>& a, const Tile<T>& b, const Tile<T>& c);

}  // namespace tessera::detail

// Products with L(H), the lower triangular block Toeplitz matrix whose first block column is H.
#pragma once

#include "tiles/tile.hpp"

namespace tessera::detail {

// With m rows, and the vectors' first blocks side by side, then their second, and so on. A shift by a block
// is then a shift of columns, and each block of H takes one product for all vectors.
template <Scalar T>
Tile<T> blocks_side_by_side(const Tile<T>& vectors, Index m);
template <Scalar T>
void stack_blocks(const Tile<T>& side_by_side, const Tile<T>& vectors);

// Y += alpha op(L(H)) X, for `count` vectors whose blocks lie side by side, and the rows of H from `first`
// on. Runs where those lie.
template <Scalar T>
void add_block_convolution(double alpha, Op op, const Tile<T>& rows_of_h, Index first, Index count,
                           const Tile<T>& x, const Tile<T>& y);

// The strip holds the tile's first columns, up to m, and above them the rows that the later blocks of columns
// bring down. With `reversed`, the tile's columns run backwards.
template <Scalar T>
void repeat_along_diagonals(const Tile<T>& strip, Index m, bool reversed, const Tile<T>& tile);

}  // namespace tessera::detail

// Tasks on all the tiles of a column that share an owner. With few right-hand sides, a task for each tile
// would cost more to submit than to run.
#pragma once

#include <vector>

#include "codelets/entrywise/summarize.hpp"
#include "codelets/shared_array.hpp"

namespace tessera::detail {

// targets = 2^rows · sources · 2^cols. The exponents are those of the whole matrix, or empty for zeros.
template <Scalar To, Scalar From>
void convert_tiles(const SharedArray<int>& rows, const ColumnPieces<From>& sources,
                   const SharedArray<int>& cols, const std::vector<Tile<To>>& targets);

// Y = X diag(factors) + Y
template <Scalar T>
void add_column_multiples(const SharedArray<T>& factors, const std::vector<Tile<T>>& x,
                          const std::vector<Tile<T>>& y);

// Y = alpha A X + beta Y, where A and Y are stacks of tiles, none transposed. It runs where A lives,
// and in double precision even if A is held in single.
template <Scalar Held, Scalar T>
void multiply_stack(Priority priority, Real<T> alpha, const std::vector<Tile<Held>>& a, const Tile<T>& x,
                    Real<T> beta, const std::vector<Tile<T>>& y);

}  // namespace tessera::detail

#pragma once

#include <vector>

#include "algorithms/distributed/permute.hpp"
#include "codelets/mixed/precisions.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// An LU in single precision that serves as a preconditioner, and so trades a little accuracy for speed. On
// GPUs its updates run on the tensor cores. Its diagonal tiles are inverted, so that a solve is all products.
// A zero pivot or an overflow shows as infinities or NaNs in solutions.
template <Scalar T>
class SingleLu {
 public:
  // Factorizes in place. No part of an entry is above 2 in magnitude.
  explicit SingleLu(const TileView<Single<T>>& a);

  // B = A⁻¹ B, with a work array of B's shape. In double precision the solve is the same linear map every
  // time, so that a Krylov method can learn where the factors are wrong.
  void solve(const TileView<T>& b, const TileView<T>& work) const;

 private:
  TileView<Single<T>> factors_;
  RowExchange permutation_;
  // Their rounding to single precision would outweigh the error of the factors.
  std::vector<Tile<T>> lower_inverses_;
  std::vector<Tile<T>> upper_inverses_;
};

}  // namespace tessera::detail

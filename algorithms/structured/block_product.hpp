// Products with block Toeplitz matrices and their inverses, block by block. That takes 2 n² flops for each
// triangular factor and vector, and is faster than transforms while the blocks are few.
#pragma once

#include <vector>

#include "algorithms/structured/displacement.hpp"

namespace tessera::detail {

template <Scalar T>
bool multiplies_by_blocks(const Displacement<T>& t) {
  return has_large_blocks(t) && t.n / t.stride <= 2048;
}

// sign · L(left) L(right)ᴴ, where a factor without tiles is left out.
template <Scalar T>
struct TriangularProduct {
  RowTiles<T> left;
  RowTiles<T> right;
  double sign = 1;
};

template <Scalar T>
LinearMap<T> sum_of_products(Index m, std::vector<TriangularProduct<T>> terms);

// X ↦ T X
template <Scalar T>
LinearMap<T> product_by_blocks(const Displacement<T>& t);

}  // namespace tessera::detail

// Products of views. Like every algorithm here, they take operands whose tiles conform.
#pragma once

#include "algorithms/norms/scaling.hpp"
#include "codelets/blas/scaled_gemm.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// C = alpha A B + beta C
template <Scalar T>
void multiply(Factor<T> alpha, const TileView<T>& a, const TileView<T>& b, Factor<T> beta,
              const TileView<T>& c);

// C = alpha S B + C, or alpha |S| |B| + C, where S is a band of A, scaled. A itself stays as it is.
template <Scalar T>
void add_scaled_product(Form form, Factor<T> alpha, const DiagonalScaling& scaling, const TileView<T>& a,
                        const TileView<T>& b, const TileView<T>& c, Band band = Band::all());

// B = A B. To multiply from the right, transpose both.
template <Scalar T>
void multiply_triangular(const Triangular<TileView<T>>& a, const TileView<T>& b);

// C = alpha A Aᴴ + beta C, in the lower triangle of C.
template <Scalar T>
void hermitian_update(Real<T> alpha, const TileView<T>& a, Real<T> beta, const TileView<T>& c);

}  // namespace tessera::detail

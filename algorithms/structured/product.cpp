#include "algorithms/structured/product.hpp"

#include "algorithms/structured/block_product.hpp"
#include "algorithms/structured/transform.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Padding keeps a convolution from wrapping round.
ArrayShape padded_for(const DisplacementShape& a, Index pieces) {
  return ArrayShape::padded(2 * a.n - 1, pieces);
}

Complex<double> normalizing(ArrayShape shape) { return {1 / static_cast<double>(shape.length), 0}; }

// It is part of a single circulant.
template <Scalar T>
LinearMap<T> toeplitz_product(const Displacement<T>& a) {
  const ArrayShape shape = padded_for(a, a.scattering().pieces());
  const FftMapping entrance{.n = a.n};
  const auto spectrum =
      circulant_spectrum(a.generators.tiles(0, 1), a.generators.tiles(3, 1), entrance, shape);
  return Convolution<T>{shape, entrance, spectrum, {}, {}, {.n = a.n, .scale = normalizing(shape)}};
}

}  // namespace

// A = Σⱼ L(Gⱼ) L(Bⱼ)ᵀ, where the columns of L(v) are v and its shifts. The first factor is a convolution and
// the second a correlation, whose spectrum is the backward transform.
template <Scalar T>
LinearMap<T> product_of_generators(const DisplacementShape& a, const RowTiles<T>& generators, Index pieces) {
  const ArrayShape shape = padded_for(a, pieces);
  const FftMapping entrance{.n = a.n, .cut = a.col_cut};
  const auto of_g =
      spectra_of(columns_in(generators, 0, a.rank), {.n = a.n, .cut = a.row_cut}, Fourier::forward, shape);
  const auto of_b = spectra_of(columns_in(generators, a.rank, a.rank), entrance, Fourier::backward, shape);
  const FftMapping middle{.n = a.n, .stride = a.stride, .scale = normalizing(shape)};
  return Convolution<T>{shape,  entrance, of_b,
                        middle, of_g,     {.n = a.n, .cut = a.row_cut, .scale = normalizing(shape)}};
}
TESSERA_INSTANTIATE(product_of_generators);

template <Scalar T>
LinearMap<T> fast_product(const Displacement<T>& a) {
  if (multiplies_by_blocks(a)) return product_by_blocks(a);
  if (a.structure == Structure::block_toeplitz && a.stride == 1) return toeplitz_product(a);
  return product_of_generators(a, a.generators.tiles(0, 2 * a.rank), a.scattering().pieces());
}
TESSERA_INSTANTIATE(fast_product);

}  // namespace tessera::detail

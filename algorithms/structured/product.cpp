#include "algorithms/structured/product.hpp"

#include <map>
#include <memory>
#include <utility>

#include "algorithms/structured/block_product.hpp"
#include "codelets/structured/convolve.hpp"

namespace tessera::detail {
namespace {

// A = Σⱼ L(Gⱼ) L(Bⱼ)ᵀ, where the columns of L(v) are v and its shifts. The first factor is a convolution and
// the second a correlation, whose spectrum is the backward transform. Padding keeps them from wrapping round.
template <Scalar T>
Convolution<Real<T>> as_convolution(Graph& graph, Owner owner, const Displacement<T>& a,
                                    const SharedArray<T>& generators) {
  const Index length = fast_fft_length(2 * a.n - 1);
  const Complex<double> normalized{1 / static_cast<double>(length), 0};
  const auto spectra = [&](Index count) { return scratch_tile<Spectral<T>>(graph, owner, length, count); };
  const auto columns = [&](Index first, Index count) { return generators.slice(first * a.n, count * a.n); };
  const FftMapping entrance{.n = a.n, .cut = a.col_cut};
  const FftMapping exit{.n = a.n, .cut = a.row_cut, .scale = normalized};

  if (a.structure == Structure::block_toeplitz && a.stride == 1) {  // part of a single circulant
    const Tile<Spectral<T>> circulant = spectra(1);
    add_host_spectra(columns(0, 1), entrance, Fourier::forward, circulant);
    add_host_spectra(columns(3, 1), entrance, Fourier::backward, circulant);
    return {entrance, circulant, {}, {}, exit};
  }
  const Tile<Spectral<T>> of_g = spectra(a.rank * exit.pieces());
  const Tile<Spectral<T>> of_b = spectra(a.rank * entrance.pieces());
  add_host_spectra(columns(0, a.rank), {.n = a.n, .cut = a.row_cut}, Fourier::forward, of_g);
  add_host_spectra(columns(a.rank, a.rank), entrance, Fourier::backward, of_b);
  return {entrance, of_b, {.n = a.n, .stride = a.stride, .scale = normalized}, {of_g}, exit};
}

}  // namespace

template <Scalar T>
LinearMap<T> fast_product(Graph& graph, const SharedDisplacement<T>& a) {
  if (multiplies_by_blocks(*a)) return product_by_blocks(graph, *a);
  const SharedArray<T> generators(std::shared_ptr<const std::vector<T>>(a, &a->generators));
  const auto by_rank = std::make_shared<std::map<int, Convolution<Real<T>>>>();
  return [=, &graph](const Tile<T>& x, const Tile<T>& y) {
    const int rank = y.owner().rank;
    if (!by_rank->contains(rank)) by_rank->emplace(rank, as_convolution(graph, y.owner(), *a, generators));
    convolve(by_rank->at(rank), x, y);
  };
}
template LinearMap<float> fast_product(Graph&, const SharedDisplacement<float>&);
template LinearMap<double> fast_product(Graph&, const SharedDisplacement<double>&);
template LinearMap<std::complex<float>> fast_product(Graph&, const SharedDisplacement<std::complex<float>>&);
template LinearMap<std::complex<double>> fast_product(Graph&,
                                                      const SharedDisplacement<std::complex<double>>&);

}  // namespace tessera::detail

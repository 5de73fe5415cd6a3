// Products of polynomial matrices by FFT, inside a task's body.
#pragma once

#include <algorithm>

#include "codelets/structured/fft.hpp"
#include "codelets/structured/fourier_operations.hpp"

namespace tessera::detail {

// A column holds a polynomial's coefficients. `vectors` has row vectors of r polynomials side by side, and
// `matrices` two r × r matrices, by rows. The first half of the vectors are multiplied by the first matrix,
// the rest by the second. `products` gets the coefficients from `first` on.
template <class Worker, Scalar T>
void multiply_polynomials(Worker& worker, Index rank, Input<T> vectors, Input<T> matrices, Index first,
                          Block<T> products) {
  // Coefficients may wrap around, as long as they land before `first`.
  const Index length =
      fast_fft_length(std::max(vectors.rows + matrices.rows - 1 - first, first + products.rows));
  const auto spectra_of = [&](Input<T> polynomials) {
    const auto spectra = scratch_block<Spectral<T>>(worker, length, polynomials.cols);
    for_each_entry(worker, spectra, Band::all(), Spread<T>{{.n = polynomials.rows}, polynomials, spectra});
    fft(worker, Fourier::forward, spectra);
    return spectra;
  };
  const Block<Spectral<T>> of_vectors = spectra_of(vectors);
  const Block<Spectral<T>> of_matrices = spectra_of(matrices);
  const auto of_products = scratch_block<Spectral<T>>(worker, length, products.cols);

  const auto r = static_cast<int>(rank);
  for (const Index side : {0, 1}) {
    const auto half = [&](Block<Spectral<T>> x) { return part(x, 0, side * x.cols / 2, length, x.cols / 2); };
    for_each_entry(worker, Window{{}, length, vectors.cols / (2 * rank)}, Band::all(),
                   Mix<Real<T>>{r, r, false, Input<Spectral<T>>(half(of_matrices)),
                                Input<Spectral<T>>(half(of_vectors)), half(of_products)});
  }

  fft(worker, Fourier::backward, of_products);
  const Gate normalized{.n = products.rows, .scale = {1 / static_cast<double>(length), 0}};
  const Input<Spectral<T>> wanted = part(of_products, first, 0, products.rows, products.cols);
  for_each_entry(worker, products, Band::all(), Collect<T>{normalized, wanted, products});
}

}  // namespace tessera::detail

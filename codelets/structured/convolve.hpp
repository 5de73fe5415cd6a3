// Products with circulant matrices, and with sums of products of two, by Fourier transforms.
#pragma once

#include "codelets/shared_array.hpp"
#include "codelets/structured/fft.hpp"
#include "codelets/structured/fourier_operations.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// x ↦ exit · Σₗ secondₗ · middle · firstₗ · entrance · x, with circulants between the mappings. Each term has
// a column of spectra for every piece of the adjoining mapping. Without `second`, it is exit · first ·
// entrance.
template <class R>
struct Convolution {
  FftMapping entrance;
  Tile<std::complex<R>> first;
  FftMapping middle;
  std::vector<Tile<std::complex<R>>> second;  // one tile or none
  FftMapping exit;
};

// Runs at Y's owner. The transforms are not normalized: the mappings' scales see to that.
template <Scalar T>
void convolve(const Convolution<Real<T>>& convolution, const Tile<T>& x, const Tile<T>& y);

// Adds the transforms of vectors, from a tile or end to end on the host, to the spectra's columns.
template <Scalar T>
void add_spectra(const Tile<T>& vectors, FftMapping mapping, Fourier direction,
                 const Tile<Spectral<T>>& spectra);
template <Scalar T>
void add_host_spectra(const SharedArray<T>& vectors, FftMapping mapping, Fourier direction,
                      const Tile<Spectral<T>>& spectra);

// Y = exit · backward transform of the spectra
template <Scalar T>
void from_spectra(const Tile<Spectral<T>>& spectra, FftMapping exit, const Tile<T>& y);

}  // namespace tessera::detail

// Fourier transforms of a tile's columns, and the steps between them: see fourier_operations.hpp.
#pragma once

#include "codelets/structured/fft.hpp"
#include "codelets/structured/fourier_operations.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

template <Scalar T>
void spread_tile(const FftMapping& mapping, const Tile<T>& vectors, const Tile<Spectral<T>>& arrays);
template <Scalar T>
void collect_tile(const FftMapping& mapping, const Tile<Spectral<T>>& arrays, const Tile<T>& vectors);

// Spreads in place, without a cut.
template <class R>
void weigh_tile(const FftMapping& mapping, const Tile<std::complex<R>>& arrays);

// For `count` vectors, which share the columns of the source, and those of the target.
template <class R>
void mix_tile(const Tile<std::complex<R>>& spectra, bool by_rows, Index count,
              const Tile<std::complex<R>>& source, const Tile<std::complex<R>>& target);

template <class R>
void transform_tile(Fourier direction, const Tile<std::complex<R>>& arrays);

// Each column is so many chunks, and each transform takes one entry from every chunk.
template <class R>
void transform_across(Fourier direction, Index chunks, const Tile<std::complex<R>>& arrays);

}  // namespace tessera::detail

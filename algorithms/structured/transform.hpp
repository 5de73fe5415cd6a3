// Fourier transforms of arrays that are cut into pieces over the ranks, and products by way of them.
#pragma once

#include <complex>

#include "algorithms/structured/row_tiles.hpp"
#include "codelets/structured/fourier_tasks.hpp"

namespace tessera::detail {

// Each column is an array.
template <class R>
using Arrays = RowTiles<std::complex<R>>;

struct ArrayShape {
  // At least so long, and quick to transform.
  static ArrayShape padded(Index least, Index pieces) {
    return {pieces * pieces * fast_fft_length(ceil_div(least, pieces * pieces)), pieces};
  }

  [[nodiscard]] Index height() const { return ceil_div(length, pieces); }

  Index length;
  Index pieces;
  Index turn = 0;  // of the device that has the first piece
};

// The transforms of the vectors, as they enter by the mapping. None divides by the length.
template <Scalar T>
Arrays<Real<T>> spectra_of(const RowTiles<T>& vectors, const FftMapping& entrance, Fourier direction,
                           ArrayShape shape);

// Y = exit · backward transform of the spectra
template <Scalar T>
void from_spectra(Arrays<Real<T>> spectra, const FftMapping& exit, const RowTiles<T>& y);

// Of the circulant with this column, plus the transpose of that with this row as its column.
template <Scalar T>
Arrays<Real<T>> circulant_spectrum(const RowTiles<T>& column, const RowTiles<T>& row,
                                   const FftMapping& entrance, ArrayShape shape);

// x ↦ exit · Σₗ secondₗ · middle · firstₗ · entrance · x, with circulants between the mappings. Each term has
// a column of spectra for every array of the adjoining mapping. Without `second`, it is exit · first ·
// entrance. The mappings' scales normalize the transforms.
template <Scalar T>
struct Convolution {
  void operator()(const RowTiles<T>& x, const RowTiles<T>& y) const;

  ArrayShape shape;
  FftMapping entrance;
  Arrays<Real<T>> first;
  FftMapping middle;
  Arrays<Real<T>> second;
  FftMapping exit;
};

}  // namespace tessera::detail

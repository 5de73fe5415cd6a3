// The kernels of column_sums.hpp.
#pragma once

#include <span>

#include "codelets/entrywise/fingerprint.hpp"

namespace tessera::detail {

template <Scalar T>
using RowWeight = std::conditional_t<is_complex<T>, Complex<double>, double>;

template <Scalar T>
struct SummedTile {
  Region shape;
  Band band;
  Fingerprint<T> entries;
  const RowWeight<T>* weights;  // of its rows, or null

  // The real part of an entry times its row's weight.
  [[nodiscard]] TESSERA_KERNEL double weighted(Index i, Index j) const {
    const Number<T> entry = entries.a(i, j);
    if constexpr (is_complex<T>) {
      return double{entry.re} * weights[i].re - double{entry.im} * weights[i].im;
    } else {
      return double{entry} * weights[i];
    }
  }
};

// The tiles have one width and one orientation. Only `sum` and `largest` count, and the latter passes over
// negative terms.
namespace cpu {

template <Scalar T>
void sum_columns(Worker& worker, std::span<const SummedTile<T>> tiles, ColumnSummary* summaries) {
  for (const SummedTile<T>& tile : tiles) {
    const auto add = [&](auto term) { summarize_columns(worker, tile.shape, tile.band, 0, term, summaries); };
    tile.weights == nullptr ? add(tile.entries)
                            : add([tile](Index i, Index j) { return tile.weighted(i, j); });
  }
}

}  // namespace cpu

namespace gpu {

template <Scalar T>
void sum_columns(Worker& worker, std::span<const SummedTile<T>> tiles, ColumnSummary* summaries);

}  // namespace gpu

}  // namespace tessera::detail

#include "codelets/structured/convolve.hpp"

#include <algorithm>

#include "codelets/entrywise/add.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Rectangle W>
W some_columns(const W& x, Index first, Index count) {
  return part(x, 0, first, x.rows, count);
}

template <Scalar T, class Worker>
void transform_through(Worker& worker, FftMapping mapping, Fourier direction, Input<T> vectors,
                       Block<Spectral<T>> arrays) {
  for_each_entry(worker, arrays, Band::all(), Spread<T>{mapping, vectors, arrays});
  fft(worker, direction, arrays);
}

template <Scalar T, class Worker>
void add_transforms(Worker& worker, FftMapping mapping, Fourier direction, Input<T> vectors, bool overwrites,
                    Block<Spectral<T>> spectra) {
  const auto arrays = overwrites ? spectra : scratch_block<Spectral<T>>(worker, spectra.rows, spectra.cols);
  transform_through<T>(worker, mapping, direction, vectors, arrays);
  if (!overwrites) add_block(worker, 1, arrays, 1, spectra);
}

// Multiplies the transforms of `count` vectors by spectra, and transforms back.
template <class Worker, class R>
void mix_and_return(Worker& worker, Input<std::complex<R>> spectra, bool by_rows, Index count,
                    Block<std::complex<R>> source, Block<std::complex<R>> target) {
  const auto inputs = static_cast<int>(source.cols / count);
  const auto outputs = static_cast<int>(target.cols / count);
  for_each_entry(worker, some_columns(target, 0, count), Band::all(),
                 Mix<R>{inputs, outputs, by_rows, spectra, Input<std::complex<R>>(source), target});
  fft(worker, Fourier::backward, target);
}

// Enough columns at once to fill a GPU, and no more than a CPU's cache holds.
Index entries_at_once(const cpu::Worker& /*worker*/) { return Index{1} << 14; }
[[maybe_unused]] Index entries_at_once(const gpu::Worker& /*worker*/) { return Index{1} << 22; }

}  // namespace

template <Scalar T>
void convolve(const Convolution<Real<T>>& convolution, const Tile<T>& x, const Tile<T>& y) {
  using C = Spectral<T>;
  if (y.is_empty()) return;
  const auto body = [entrance = convolution.entrance, middle = convolution.middle, exit = convolution.exit](
                        auto& worker, auto first, const auto& second, auto source, auto target) {
    const Index length = first.rows;
    const Index terms = first.cols / entrance.pieces();
    const Index batch = std::clamp<Index>(entries_at_once(worker) / (length * terms), 1, source.cols);
    const Block<C> outer =
        scratch_block<C>(worker, length, batch * std::max(entrance.pieces(), exit.pieces()));
    const Block<C> inner = scratch_block<C>(worker, length, batch * terms);
    for (Index j = 0; j < source.cols; j += batch) {
      const Index count = std::min(batch, source.cols - j);
      const Block<C> entered = some_columns(outer, 0, count * entrance.pieces());
      const Block<C> halfway = some_columns(inner, 0, count * terms);
      const Block<C> leaving = second.empty() ? halfway : some_columns(outer, 0, count * exit.pieces());
      transform_through<T>(worker, entrance, Fourier::forward, some_columns(source, j, count), entered);
      mix_and_return(worker, first, true, count, entered, halfway);
      if (!second.empty()) {
        transform_through<C>(worker, middle, Fourier::forward, halfway, halfway);
        mix_and_return(worker, second.front(), false, count, halfway, leaving);
      }
      const Block<T> result = some_columns(target, j, count);
      for_each_entry(worker, result, Band::all(), Collect<T>{exit, Input<C>(leaving), result});
    }
  };
  submit({"convolve"}, body, read(convolution.first), read(convolution.second), read(x), write(y));
}
TESSERA_INSTANTIATE(convolve);

template <Scalar T>
void add_spectra(const Tile<T>& vectors, FftMapping mapping, Fourier direction,
                 const Tile<Spectral<T>>& spectra) {
  const bool overwrites = spectra.is_blank();
  submit(
      {"spectra"},
      [=](auto& worker, auto source, auto target) {
        add_transforms<T>(worker, mapping, direction, source, overwrites, target);
      },
      read(vectors), write_if(overwrites, spectra));
}
TESSERA_INSTANTIATE(add_spectra);

template <Scalar T>
void add_host_spectra(const SharedArray<T>& vectors, FftMapping mapping, Fourier direction,
                      const Tile<Spectral<T>>& spectra) {
  const bool overwrites = spectra.is_blank();
  submit(
      {"spectra"},
      [=](auto& worker, auto target) {
        const Block<const T> source = block_at(vectors.on(worker), mapping.n, vectors.size() / mapping.n);
        add_transforms<T>(worker, mapping, direction, source, overwrites, target);
      },
      write_if(overwrites, spectra));
}
TESSERA_INSTANTIATE(add_host_spectra);

template <Scalar T>
void from_spectra(const Tile<Spectral<T>>& spectra, FftMapping exit, const Tile<T>& y) {
  submit(
      {"from spectra"},
      [=](auto& worker, auto source, auto target) {
        const auto arrays = scratch_block<Spectral<T>>(worker, source.rows, source.cols);
        transform_through<Spectral<T>>(worker, {.n = exit.n}, Fourier::backward, source, arrays);
        for_each_entry(worker, target, Band::all(), Collect<T>{exit, Input<Spectral<T>>(arrays), target});
      },
      read(spectra), write(y));
}
TESSERA_INSTANTIATE(from_spectra);

}  // namespace tessera::detail

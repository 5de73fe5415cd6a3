#include "codelets/structured/fourier_tasks.hpp"

#include <cmath>

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <class R>
Work work_of_transforms(const Tile<std::complex<R>>& arrays, Index length) {
  const Index entries = arrays.rows * arrays.cols;
  Work work = multiply_adds<R>(2.5 * static_cast<double>(entries) * std::log2(length), 1, 2 * entries);
  work.bytes = 4 * arrays.bytes();
  return work;
}

}  // namespace

template <Scalar T>
void spread_tile(const FftMapping& mapping, const Tile<T>& vectors, const Tile<Spectral<T>>& arrays) {
  submit(
      {"spread"},
      [=](auto& worker, auto source, auto target) {
        for_each_entry(worker, target, Band::all(), Spread<T>{mapping, source, target});
      },
      read(vectors), write(arrays));
}
TESSERA_INSTANTIATE(spread_tile);

template <Scalar T>
void collect_tile(const FftMapping& mapping, const Tile<Spectral<T>>& arrays, const Tile<T>& vectors) {
  submit(
      {"collect"},
      [=](auto& worker, auto source, auto target) {
        for_each_entry(worker, target, Band::all(), Collect<T>{mapping, source, target});
      },
      read(arrays), write(vectors));
}
TESSERA_INSTANTIATE(collect_tile);

template <class R>
void weigh_tile(const FftMapping& mapping, const Tile<std::complex<R>>& arrays) {
  using C = std::complex<R>;
  submit(
      {"weigh"},
      [=](auto& worker, auto block) {
        for_each_entry(worker, block, Band::all(), Spread<C>{mapping, Input<C>(block), block});
      },
      update(arrays));
}
TESSERA_INSTANTIATE_REAL(weigh_tile);

template <class R>
void mix_tile(const Tile<std::complex<R>>& spectra, bool by_rows, Index count,
              const Tile<std::complex<R>>& source, const Tile<std::complex<R>>& target) {
  submit(
      {"mix"},
      [=](auto& worker, auto factors, auto from, auto to) {
        const auto inputs = static_cast<int>(from.cols / count);
        const auto outputs = static_cast<int>(to.cols / count);
        for_each_entry(worker, Region{{}, to.rows, count}, Band::all(),
                       Mix<R>{inputs, outputs, by_rows, factors, from, to});
      },
      read(spectra), read(source), write(target));
}
TESSERA_INSTANTIATE_REAL(mix_tile);

template <class R>
void transform_tile(Fourier direction, const Tile<std::complex<R>>& arrays) {
  submit(
      {"transform", {}, {}, work_of_transforms(arrays, arrays.rows)},
      [=](auto& worker, auto block) { fft(worker, direction, block); }, update(arrays));
}
TESSERA_INSTANTIATE_REAL(transform_tile);

template <class R>
void transform_across(Fourier direction, Index chunks, const Tile<std::complex<R>>& arrays) {
  using C = std::complex<R>;
  submit(
      {"transform across", {}, {}, work_of_transforms(arrays, chunks)},
      [=](auto& worker, auto block) {
        const FftMapping transposing{.n = block.rows, .interleaved = block.rows / chunks};
        const Block<C> turned = scratch_block<C>(worker, block.rows, block.cols);
        for_each_entry(worker, turned, Band::all(), Spread<C>{transposing, Input<C>(block), turned});
        fft(worker, direction, block_at(turned.data(), chunks, block.rows / chunks * block.cols));
        for_each_entry(worker, block, Band::all(), Collect<C>{transposing, Input<C>(turned), block});
      },
      update(arrays));
}
TESSERA_INSTANTIATE_REAL(transform_across);

}  // namespace tessera::detail

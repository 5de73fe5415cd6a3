#include <cuda_fp16.h>

#include "codelets/entrywise/entries.cuh"
#include "codelets/mixed/halves.hpp"

namespace tessera::detail::gpu {
namespace {

// For entry (i, j) of a third.
template <Scalar T>
struct SplitEntry {
  Entries<const T> factor;
  Region shape;
  bool is_left;
  float scale;
  __half* halves;
  Index ld;
  Index third;  // from one to the next in memory

  [[nodiscard]] __device__ float real_entry(Index i, Index j) const {
    const Index row = i / parts_of<T>;
    const Index col = is_left ? j / parts_of<T> : j;
    if (row >= shape.rows || col >= shape.cols) return 0;
    const Number<T> entry = factor(row, col);
    if constexpr (is_complex<T>) {
      if (is_left && j % 2 == 1) return i % 2 == 0 ? -entry.im : entry.re;
      return i % 2 == 0 ? entry.re : entry.im;
    } else {
      return entry;
    }
  }

  __device__ void operator()(Index i, Index j) const {
    const float value = scale * real_entry(i, j);
    const __half high = __float2half(value);
    const __half low = __float2half(value - __half2float(high));
    __half* const first = halves + i + j * ld;
    first[0] = is_left ? high : low;
    first[third] = is_left ? low : high;
    first[2 * third] = high;
  }
};

}  // namespace

template <Scalar T>
void split_into_halves(Worker& worker, Side side, float scale, Block<const T> factor, Block<Float16> halves) {
  const bool is_left = side == Side::left;
  const Region third{{}, is_left ? halves.rows : halves.rows / 3, is_left ? halves.cols / 3 : halves.cols};
  for_each_entry(worker, third, Band::all(),
                 SplitEntry<T>{factor, factor, is_left, scale, reinterpret_cast<__half*>(halves.data()),
                               halves.ld, is_left ? third.cols * halves.ld : third.rows});
}
template decltype(split_into_halves<float>) split_into_halves<float>;
template decltype(split_into_halves<std::complex<float>>) split_into_halves<std::complex<float>>;

}  // namespace tessera::detail::gpu

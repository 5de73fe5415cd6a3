// What the GPU's Schur kernels work on.
#pragma once

#include "codelets/structured/schur_kernels.hpp"
#include "codelets/structured/schur_step.hpp"

namespace tessera::detail::schur {

template <class N>
struct Columns {
  N* data;
  Index ld;
  Index rows;

  __device__ N& operator()(Index i, Index j) const { return data[i + j * ld]; }
  __device__ std::remove_const_t<N> or_zero(Index i, Index j) const {
    return i >= 0 && i < rows ? (*this)(i, j) : N{};
  }
};

template <Scalar T>
Columns<Number<T>> columns_of(Block<T> block) {
  return {reinterpret_cast<Number<T>*>(block.data()), block.ld, block.rows};
}

template <Scalar T>
Columns<const Number<T>> columns_of(Block<const T> block) {
  return {reinterpret_cast<const Number<T>*>(block.data()), block.ld, block.rows};
}

// At most `longest_run` steps. A thread block takes a window of one generator's rows, blockIdx.y says which
// generator's, and repeats the work of the block above it on a halo.
template <class N>
struct Run {
  const N* records;
  int steps;
  Columns<const N> before;
  Columns<N> after;

  [[nodiscard]] __device__ static Side side() {
    return 2 * blockIdx.y < gridDim.y ? Side::left : Side::right;
  }
  [[nodiscard]] __device__ N load(Index row_after, Index j) const {
    return before.or_zero(row_after + before.rows - after.rows, j);
  }
};

}  // namespace tessera::detail::schur

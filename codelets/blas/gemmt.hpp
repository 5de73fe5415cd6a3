// C = alpha A B + C, in the lower triangle of C.
#pragma once

#include <algorithm>

#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/add.hpp"

namespace tessera::detail {

template <Scalar T>
void gemmt(Priority priority, Factor<T> alpha, const Tile<T>& a, const Tile<T>& b, const Tile<T>& c);

// BLAS has no such routine, so strips from the diagonal down are computed whole, in scratch memory.
template <class Worker, Scalar T>
void gemmt_block(Worker& worker, Factor<T> alpha, Input<T> a, Input<T> b, Block<T> c) {
  const Index step = std::min<Index>(std::same_as<Worker, gpu::Worker> ? 1024 : 64, c.cols);
  T* const workspace = worker.template scratch<T>(c.rows * step);
  for (Index j = 0; j < c.cols; j += step) {
    const Block<T> strip = block_at(workspace, c.rows - j, std::min(step, c.cols - j));
    gemm(worker, alpha, part(a, j, 0, strip.rows, a.cols), part(b, 0, j, b.rows, strip.cols), 0, strip);
    // With Band::lower()'s huge bound here, GCC 12 warns of an overflow that cannot happen.
    const Band lower_part{-strip.rows, 0};
    add_block(worker, 1, strip, 1, part(c, j, j, strip.rows, strip.cols), lower_part);
  }
}

}  // namespace tessera::detail

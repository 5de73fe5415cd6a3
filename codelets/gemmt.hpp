// C = alpha A B + C, in the lower triangle of C.
#pragma once

#include <algorithm>

#include "codelets/add.hpp"
#include "codelets/gemm.hpp"

namespace tessera::detail {

template <Scalar T>
void gemmt(Priority priority, Factor<T> alpha, const Tile<T>& a, const Tile<T>& b, const Tile<T>& c);

// BLAS has no such routine, so the diagonal blocks are computed whole, in scratch memory.
template <class Worker, Scalar T>
void gemmt_block(Worker& worker, Factor<T> alpha, Input<T> a, Input<T> b, Block<T> c) {
  const Index step = std::min<Index>(std::same_as<Worker, gpu::Worker> ? 512 : 64, c.cols);
  T* const workspace = worker.template scratch<T>(step * step);
  for (Index j = 0; j < c.cols; j += step) {
    const Index width = std::min(step, c.cols - j);
    const Index below = c.rows - j - width;
    const Input<T> columns = part(b, 0, j, b.rows, width);
    const Block<T> product = block_at(workspace, width, width);
    gemm(worker, alpha, part(a, j, 0, width, a.cols), columns, 0, product);
    add_block(worker, 1, product, 1, part(c, j, j, width, width), Band::lower());
    if (below > 0)
      gemm(worker, alpha, part(a, j + width, 0, below, a.cols), columns, 1,
           part(c, j + width, j, below, width));
  }
}

}  // namespace tessera::detail

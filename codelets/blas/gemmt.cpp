#include "codelets/blas/gemmt.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void gemmt(Priority priority, Factor<T> alpha, const Tile<T>& a, const Tile<T>& b, const Tile<T>& c) {
  if (a.is_blank() || b.is_blank()) return;
  submit(
      {"gemmt", priority, {}, multiply_adds<T>(volume(c.rows, c.cols, a.cols) / 2)},
      [=](auto& worker, auto a_block, auto b_block, auto c_block) {
        gemmt_block(worker, alpha, a_block, b_block, c_block);
      },
      read(a), read(b), update(c));
}
TESSERA_INSTANTIATE(gemmt);

}  // namespace tessera::detail

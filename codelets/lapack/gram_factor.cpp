#include "codelets/lapack/gram_factor.hpp"

#include "codelets/lapack/cholesky_qr.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
Tile<T> gram_of(Priority priority, const TileList<T>& a) {
  const Index rows = stacked_rows(a);
  const Index cols = a[0].cols;
  Tile<T> gram = scratch_tile<T>(a[0].graph(), a[0].owner(), cols, cols);
  Work work = multiply_adds<T>(volume(rows, cols, cols), 0, rows * cols);
  work.bytes = 7 * work.scratch;
  submit(
      {"gram", priority, {}, work},
      [](auto& worker, const auto& blocks, Block<T> target) {
        copy_block(worker, gram_matrix(worker, stack(worker, blocks)), target, Band::lower());
        assign_block(worker, 0, target, Band::strictly_upper());
      },
      read(a), write(gram));
  return gram;
}
TESSERA_INSTANTIATE(gram_of);

template <Scalar T>
void factor_gram_matrix(Priority priority, CholeskyQrPass pass, const Tile<T>& gram,
                        const HostFuture<int>::Slots& has_failed) {
  submit(
      {"potrf", priority, {}, potrf_work<T>(gram.rows)},
      [pass](auto& worker, Block<T> block, std::span<int> slot) {
        const bool is_fit = (pass == CholeskyQrPass::first || is_near_identity(worker, Input<T>(block))) &&
                            potrf(worker, block) == 0;
        assign_block(worker, 0, block, is_fit ? Band::strictly_upper() : Band::all());
        if (!is_fit) assign_block(worker, 1, diagonal_of(block));
        slot[0] = is_fit ? 0 : 1;
      },
      update(gram), has_failed);
}
TESSERA_INSTANTIATE(factor_gram_matrix);

}  // namespace tessera::detail

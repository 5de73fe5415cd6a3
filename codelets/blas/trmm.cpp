#include "codelets/blas/trmm.hpp"

#include "codelets/entrywise/add.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

// By a general product on copies, since only the diagonal tiles come here.
template <Scalar T>
void trmm(Priority priority, const Triangular<Tile<T>>& a, const Tile<T>& b) {
  if (b.is_blank()) return;
  submit(
      {"trmm", priority, cheaper_place(a.matrix, b), product_work(b, b.rows)},
      [triangle = a.triangle, diagonal = a.diagonal](auto& worker, Input<T> a_block, Block<T> b_block) {
        const Block<T> left = scratch_block<T>(worker, a_block.rows, a_block.cols);
        const Block<T> right = scratch_block<T>(worker, b_block.rows, b_block.cols);
        const Block<T> product = scratch_block<T>(worker, b_block.rows, b_block.cols);
        for_each_entry(worker, left, Band::all(),
                       CopyScaled<T>{{a_block, Form::values, Band::of(triangle)}, left});
        if (diagonal == Diagonal::unit) assign_block(worker, 1, diagonal_of(left));
        copy_block(worker, b_block, right);
        gemm(worker, 1, left, right, 0, product);
        copy_block(worker, product, b_block);
      },
      read(a.matrix), update(b));
}
TESSERA_INSTANTIATE(trmm);

}  // namespace tessera::detail

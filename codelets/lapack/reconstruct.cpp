#include "codelets/lapack/reconstruct.hpp"

#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void reconstruct(Priority priority, const std::vector<Tile<T>>& head, const Tile<T>& r, const Tile<T>& t) {
  submit(
      {"reconstruct", priority, {}, panel_work(head, 3, 1).by({0.8, 2e-6, 0.1})},
      [](auto& worker, const auto& blocks, Block<T> r_block, Block<T> t_block) {
        with_stacked(worker, blocks, [&](Block<T> q) {
          reconstruct_square(worker, square(q), r_block, t_block);
          if (q.rows > q.cols)
            trsm(worker, Side::right, upper<Input<T>>(r_block), part(q, q.cols, 0, q.rows - q.cols, q.cols));
        });
      },
      update(head), update(r), write(t));
}
TESSERA_INSTANTIATE(reconstruct);

}  // namespace tessera::detail

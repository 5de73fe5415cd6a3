#include "codelets/blas/short_sums.hpp"

#include <algorithm>

#include "codelets/blas/gemm.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void add_product_in_runs(Priority priority, const Tile<T>& a, const Tile<T>& b, const Tile<T>& c) {
  constexpr Index run = 256;
  if (a.cols <= run || a.is_blank() || b.is_blank()) return gemm(priority, 1, a, b, 1, c);
  submit(
      {"gemm", priority, cheaper_place(a.data->bytes >= b.data->bytes ? a : b, c), product_work(c, a.cols)},
      [](auto& worker, auto a_block, auto b_block, auto c_block) {
        for (Index k = 0; k < a_block.cols; k += run) {
          const Index length = std::min(Index{run}, a_block.cols - k);
          gemm(worker, 1, part(a_block, 0, k, a_block.rows, length),
               part(b_block, k, 0, length, b_block.cols), 1, c_block);
        }
      },
      read(a), read(b), update(c));
}
TESSERA_INSTANTIATE(add_product_in_runs);

}  // namespace tessera::detail

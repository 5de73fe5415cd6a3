#include "codelets/spectral/two_sided.hpp"

#include "codelets/blas/gemm.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// W = X − V Tᴴ Vᴴ X / 2, where X = Y T.
template <class Worker, Scalar T>
void form_w(Worker& worker, Input<T> v, Input<T> t, Input<T> y, Block<T> w) {
  const Block<T> projected = scratch_block<T>(worker, t.rows, t.cols);
  const Block<T> weights = scratch_block<T>(worker, t.rows, t.cols);
  gemm(worker, 1, y, t, 0, w);
  gemm(worker, 1, adjoint(v), w, 0, projected);
  gemm(worker, 1, adjoint(t), projected, 0, weights);
  gemm(worker, Real<T>{-0.5}, v, weights, 1, w);
}

}  // namespace

template <Scalar T>
void sum_products(Priority priority, const std::vector<Tile<T>>& a, const std::vector<Tile<T>>& b,
                  const Tile<T>& c) {
  submit(
      {"sum products", priority, {}, product_work(c, stacked_rows(b))},
      [](auto& worker, const auto& a_blocks, const auto& b_blocks, Block<T> sum) {
        for (std::size_t k = 0; k < a_blocks.size(); ++k)
          gemm(worker, 1, a_blocks[k], b_blocks[k], k == 0 ? T{0} : T{1}, sum);
      },
      read(a), read(b), write(c));
}
TESSERA_INSTANTIATE(sum_products);

template <Scalar T>
void form_update_factors(Priority priority, const std::vector<Tile<T>>& v, const Tile<T>& t,
                         const std::vector<Tile<T>>& y, const std::vector<Tile<T>>& vwv) {
  submit(
      {"update factors", priority, {}, panel_work(v, 6, 4)},
      [](auto& worker, const auto& v_blocks, auto t_block, const auto& y_blocks, const auto& outputs) {
        const Index width = t_block.cols;
        const Block<T> all = scratch_block<T>(worker, stacked_rows(v_blocks), 3 * width);
        const auto third = [&](Index k) { return part(all, 0, k * width, all.rows, width); };
        stack_into(worker, v_blocks, third(0));
        form_w(worker, third(0), t_block, stack(worker, y_blocks), third(1));
        copy_block(worker, third(0), third(2));
        unstack(worker, all, outputs);
      },
      read(v), read(t), read(y), write(vwv));
}
TESSERA_INSTANTIATE(form_update_factors);

}  // namespace tessera::detail

#include "codelets/spectral/two_sided.hpp"

#include "codelets/blas/gemm.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// W = (Y − V Tᴴ Vᴴ Y / 2) T. It overwrites Y.
template <class Worker, Scalar T>
void form_w(Worker& worker, Input<T> v, Input<T> t, Block<T> y, const std::vector<Input<T>>& projection,
            Block<T> w) {
  const Block<T> computed = scratch_block<T>(worker, t.rows, t.cols);
  const Block<T> weights = scratch_block<T>(worker, t.rows, t.cols);
  if (projection.empty()) gemm(worker, 1, adjoint(v), y, 0, computed);
  gemm(worker, 1, adjoint(t), projection.empty() ? Input<T>(computed) : projection[0], 0, weights);
  gemm(worker, Real<T>{-0.5}, v, weights, 1, y);
  gemm(worker, 1, y, t, 0, w);
}

}  // namespace

template <Scalar T>
void sum_products(Priority priority, const TileList<T>& a, const TileList<T>& b, const Tile<T>& c) {
  submit(
      {"sum products", priority, {}, product_work(c, stacked_rows(b)).by({0.75})},
      [](auto& worker, const auto& a_blocks, const auto& b_blocks, Block<T> sum) {
        for (std::size_t k = 0; k < a_blocks.size(); ++k)
          gemm(worker, 1, a_blocks[k], b_blocks[k], k == 0 ? T{0} : T{1}, sum);
      },
      read(a), read(b), write(c));
}
TESSERA_INSTANTIATE(sum_products);

template <Scalar T>
Tile<T> thin_inner_product(Priority priority, const TileList<T>& v, const TileList<T>& y) {
  Tile<T> product = scratch_tile<T>(y[0].graph(), y[0].owner(), v[0].cols, y[0].cols);
  submit(
      {"inner product", priority, {}, panel_work(v, 2, 2).by({0.15, 0.5e-6})},
      [](auto& worker, const auto& v_blocks, const auto& y_blocks, Block<T> target) {
        gemm(worker, 1, adjoint(stack(worker, v_blocks)), stack(worker, y_blocks), 0, target);
      },
      read(v), read(y), write(product));
  return product;
}
TESSERA_INSTANTIATE(thin_inner_product);

template <Scalar T>
TileList<T> form_update_factors(Priority priority, Owner owner, const TileList<T>& v, const Tile<T>& t,
                                const TileList<T>& y, const std::optional<Tile<T>>& projection) {
  const Tile<T> factors = scratch_tile<T>(t.graph(), owner, stacked_rows(v), 3 * t.cols);
  submit(
      {"update factors", priority, {}, panel_work(v, 6, 1).by({0.2, 1e-6})},
      [](auto& worker, const auto& v_blocks, auto t_block, const auto& y_blocks, const auto& known,
         Block<T> all) {
        const Index width = t_block.cols;
        const auto third = [&](Index k) { return part(all, 0, k * width, all.rows, width); };
        stack_into(worker, v_blocks, third(0));
        stack_into(worker, y_blocks, third(2));
        form_w(worker, third(0), t_block, third(2), known, third(1));
        copy_block(worker, third(0), third(2));
      },
      read(v), read(t), read(y), read(projection ? TileList<T>{*projection} : TileList<T>{}), write(factors));
  return pieces_like(v, factors);
}
TESSERA_INSTANTIATE(form_update_factors);

}  // namespace tessera::detail

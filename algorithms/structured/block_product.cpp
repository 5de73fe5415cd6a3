#include "algorithms/structured/block_product.hpp"

#include "algorithms/distributed/reduction.hpp"
#include "codelets/structured/block_convolve.hpp"
#include "tiles/instantiate.hpp"
#include "tiles/tile_store.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
void add_product(double sign, Op op, const std::vector<RowsFrom<T>>& h, Index count, const Tile<T>& x,
                 const Tile<T>& y) {
  PartialSums<T> sums(y);
  for (const auto& [first, rows] : h)
    add_block_convolution(sign, op, rows, first, count, x, sums.at(rows.owner()));
  sums.add_to_target({});
}

}  // namespace

template <Scalar T>
LinearMap<T> sum_of_products(Index m, std::vector<TriangularProduct<T>> terms) {
  return [m, terms = std::move(terms)](const Tile<T>& x, const Tile<T>& y) {
    const Tile<T> given = blocks_side_by_side(x, m);
    TileList<T> results;
    for (const auto& [left, right, sign] : terms) {
      const Tile<T> product = right.empty() ? given : scratch_like(given, y.owner());
      if (!right.empty()) add_product(left.empty() ? sign : 1, Op::adjoint, right, x.cols, given, product);
      results.push_back(left.empty() ? product : scratch_like(given, y.owner()));
      if (!left.empty()) add_product(sign, Op::none, left, x.cols, product, results.back());
    }
    reduce_to_first({}, results);
    stack_blocks(results.front(), y);
  };
}
TESSERA_INSTANTIATE(sum_of_products);

template <Scalar T>
LinearMap<T> product_by_blocks(Graph& graph, const Displacement<T>& t) {
  const Index m = t.stride;
  GeneratorTiles<T> tiles(graph, t.n, m, ceil_div(t.n / m, 2 * graph.machine().devices) * m, {});
  tiles.load_columns(t.block_column(), 0);
  if (!t.hermitian) tiles.load_columns(t.transposed_block_row(), m, true);
  std::vector<RowsFrom<T>> above = tiles.columns(t.hermitian ? 0 : m, m);
  if (t.hermitian) {  // the diagonal block counts once
    auto& [first, rows] = above.front();
    first = m;
    rows = part(rows, m, 0, rows.rows - m, m);
  }
  graph.wait();
  return sum_of_products<T>(m, {{tiles.columns(0, m), {}}, {{}, above}});
}
TESSERA_INSTANTIATE(product_by_blocks);

}  // namespace tessera::detail

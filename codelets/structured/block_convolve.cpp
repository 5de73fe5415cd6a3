#include "codelets/structured/block_convolve.hpp"

#include <algorithm>

#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/add.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// `cols` columns of `rows` entries, which start so far apart. That may be backwards.
template <class Element>
Block<Element> columns_from(Element* first, Index rows, Index cols, Index apart) {
  return {{{}, rows, cols}, first, apart};
}

// Calls copy(in the vectors, side by side) with each vector's blocks as the columns of both.
template <class Stacked, class Abreast, class Copy>
void for_each_vector(Block<Stacked> vectors, Block<Abreast> side_by_side, const Copy& copy) {
  const Index m = side_by_side.rows;
  const Index blocks = vectors.rows / m;
  for (Index j = 0; j < vectors.cols; ++j) {
    copy(columns_from(vectors.data() + j * vectors.ld, m, blocks, m),
         columns_from(side_by_side.data() + j * m, m, blocks, m * vectors.cols));
  }
}

}  // namespace

template <Scalar T>
Tile<T> blocks_side_by_side(const Tile<T>& vectors, Index m) {
  const Tile<T> result =
      scratch_tile<T>(vectors.graph(), vectors.owner(), m, vectors.rows / m * vectors.cols);
  submit(
      {"blocks side by side"},
      [](auto& worker, auto source, auto target) {
        for_each_vector(source, target,
                        [&](auto stacked, auto abreast) { copy_block(worker, stacked, abreast); });
      },
      read(vectors), write(result));
  return result;
}
TESSERA_INSTANTIATE(blocks_side_by_side);

template <Scalar T>
void stack_blocks(const Tile<T>& side_by_side, const Tile<T>& vectors) {
  submit(
      {"stack blocks"},
      [](auto& worker, auto source, auto target) {
        for_each_vector(target, source,
                        [&](auto stacked, auto abreast) { copy_block(worker, abreast, stacked); });
      },
      read(side_by_side), write(vectors));
}
TESSERA_INSTANTIATE(stack_blocks);

template <Scalar T>
void add_block_convolution(double alpha, Op op, const Tile<T>& rows_of_h, Index first, Index count,
                           const Tile<T>& x, const Tile<T>& y) {
  const Index m = x.rows;
  const Index mean_cols = x.cols - (first + rows_of_h.rows / 2) / m * count;
  submit(
      {"block convolve",
       {},
       rows_of_h.owner(),
       multiply_adds<T>(volume(rows_of_h.rows, m, mean_cols), rows_of_h.rows / m).by({0.5, 6e-6})},
      [=](auto& worker, auto h, auto source, auto target) {
        for (Index row = 0; row < h.rows; row += m) {
          const Index shift = (first + row) / m * count;
          const auto columns = [&](auto of, bool later) {
            return part(of, 0, later ? shift : 0, m, of.cols - shift);
          };
          gemm(worker, static_cast<Real<T>>(alpha), with_op(op, part(h, row, 0, m, m)),
               columns(source, op != Op::none), 1, columns(target, op == Op::none));
        }
      },
      read(rows_of_h), read(x), update(y));
}
TESSERA_INSTANTIATE(add_block_convolution);

template <Scalar T>
void repeat_along_diagonals(const Tile<T>& strip, Index m, bool reversed, const Tile<T>& tile) {
  submit(
      {"repeat along diagonals"},
      [=](auto& worker, auto source, auto target) {
        const Index ld = reversed ? -target.ld : target.ld;
        T* const first = target.data() + (reversed ? target.cols - 1 : 0) * target.ld;
        const T* const top = source.data() + source.rows - target.rows;
        // One copy for each block of columns, or for each column of a block, whichever are fewer.
        const bool by_blocks = m * m >= target.cols;
        for (Index j = 0; j < (by_blocks ? target.cols : m); j += by_blocks ? m : 1) {
          const Index cols = by_blocks ? std::min(m, target.cols - j) : (target.cols - j + m - 1) / m;
          copy_block(worker,
                     columns_from(by_blocks ? top - j : top + j * source.ld, target.rows, cols,
                                  by_blocks ? source.ld : -m),
                     columns_from(first + j * ld, target.rows, cols, by_blocks ? ld : m * ld));
        }
      },
      read(strip), write(tile));
}
TESSERA_INSTANTIATE(repeat_along_diagonals);

}  // namespace tessera::detail

#include "codelets/mixed/column_tasks.hpp"

#include <algorithm>

#include "codelets/mixed/operations.hpp"
#include "codelets/mixed/precisions.hpp"
#include "codelets/mixed/thin_product.hpp"
#include "codelets/movement/panel.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <class Worker, Scalar Held, Scalar T>
void multiply_each(Worker& worker, Real<T> alpha, const std::vector<Block<const Held>>& a, Input<T> x,
                   Real<T> beta, const std::vector<Block<T>>& y) {
  if constexpr (std::same_as<Held, T>) {
    for (std::size_t t = 0; t < y.size(); ++t) gemm(worker, alpha, a[t], x, beta, y[t]);
  } else {
    T* const memory = worker.template scratch<T>(std::ranges::max(a, {}, &Region::rows).rows * x.rows);
    for (std::size_t t = 0; t < y.size(); ++t) {
      const Block<T> widened = block_at(memory, a[t].rows, a[t].cols);
      for_each_entry(worker, widened, Band::all(), Widen<T>{a[t], widened});
      gemm(worker, alpha, widened, x, beta, y[t]);
    }
  }
}

}  // namespace

template <Scalar To, Scalar From>
void convert_tiles(const SharedArray<int>& rows, const ColumnPieces<From>& sources,
                   const SharedArray<int>& cols, const std::vector<Tile<To>>& targets) {
  const Index first_col = sources.corners.front().col;
  const SharedArray<int> own_cols = cols.size() == 0 ? cols : cols.slice(first_col, targets.front().cols);
  submit(
      {"convert"},
      [rows, own_cols, corners = sources.corners](auto& worker, const auto& from, const auto& to) {
        const int* const all_rows = rows.size() == 0 ? nullptr : rows.on(worker);
        const int* const col_exponents = own_cols.size() == 0 ? nullptr : own_cols.on(worker);
        for (std::size_t t = 0; t < to.size(); ++t) {
          const int* const row_exponents = all_rows == nullptr ? nullptr : all_rows + corners[t].row;
          for_each_entry(worker, to[t], Band::all(),
                         ConvertScaled<From, To>{row_exponents, col_exponents, from[t], to[t]});
        }
      },
      read(sources.tiles), write(targets));
}
TESSERA_INSTANTIATE_MIXED(convert_tiles);

template <Scalar T>
void add_column_multiples(const SharedArray<T>& factors, const std::vector<Tile<T>>& x,
                          const std::vector<Tile<T>>& y) {
  submit(
      {"add multiples"},
      [=](auto& worker, const auto& x_blocks, const auto& y_blocks) {
        const auto* const numbers = reinterpret_cast<const Number<T>*>(factors.on(worker));
        for (std::size_t t = 0; t < y_blocks.size(); ++t) {
          for_each_entry(worker, y_blocks[t], Band::all(),
                         AddColumnMultiples<T>{numbers, x_blocks[t], y_blocks[t]});
        }
      },
      read(x), update(y));
}
TESSERA_INSTANTIATE_DOUBLE(add_column_multiples);

template <Scalar Held, Scalar T>
void multiply_stack(Priority priority, Real<T> alpha, const std::vector<Tile<Held>>& a, const Tile<T>& x,
                    Real<T> beta, const std::vector<Tile<T>>& y) {
  submit(
      {"stack product", priority, a.front().owner(),
       multiply_adds<T>(volume(stacked_rows(a), x.rows, x.cols))},
      [=]<class Worker>(Worker& worker, const auto& a_blocks, auto x_block, const auto& y_blocks) {
        if constexpr (std::same_as<Worker, gpu::Worker>) {
          if (x_block.cols <= gpu::most_thin_columns)
            return multiply_thin(worker, alpha, a_blocks, x_block, beta, y_blocks);
        }
        multiply_each(worker, alpha, a_blocks, x_block, beta, y_blocks);
      },
      read(a), read(x), beta == 0 ? write(y) : update(y));
}
TESSERA_INSTANTIATE_MIXED(multiply_stack);

}  // namespace tessera::detail

#include "codelets/blas/scaled_gemm.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void scaled_gemm(Priority priority, Form form, Factor<T> alpha, const ScaledTile<T>& s, const Tile<T>& b,
                 const Tile<T>& c) {
  if (s.a.is_blank() || b.is_blank() || !s.band.touches(s.a)) return;
  submit(
      {"scaled gemm", priority, cheaper_place(s.a, c), product_work(c, s.a.cols)},
      [form, alpha, rows = s.rows, cols = s.cols, band = s.band](auto& worker, auto a_block, auto b_block,
                                                                 auto c_block) {
        const ScaledEntries<T> of_a{a_block, form, band, rows.on(worker), cols.on(worker)};
        if constexpr (std::same_as<decltype(worker), gpu::Worker&>) {
          if (c_block.cols <= thin_columns)
            return add_thin_product(worker, alpha, of_a, a_block, b_block, c_block);
        }
        // The copy has the original's orientation, so that both are walked in the order of their memory.
        const Block<T> left = a_block.transposed
                                  ? transpose(scratch_block<T>(worker, a_block.cols, a_block.rows))
                                  : scratch_block<T>(worker, a_block.rows, a_block.cols);
        const Block<T> right = scratch_block<T>(worker, b_block.rows, b_block.cols);
        for_each_entry(worker, left, Band::all(), CopyScaled<T>{of_a, left});
        for_each_entry(worker, right, Band::all(), CopyScaled<T>{{b_block, form}, right});
        gemm(worker, alpha, left, right, 1, c_block);
      },
      read(s.a), read(b), update(c));
}
TESSERA_INSTANTIATE(scaled_gemm);

}  // namespace tessera::detail

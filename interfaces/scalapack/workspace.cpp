#include "interfaces/scalapack/workspace.hpp"

#include <algorithm>
#include <numeric>

namespace tessera::scalapack {
namespace {

// The local size of lines that are extended back to the start of their first block, which lies at `anchor`.
Index padded_share(const Axis& axis, Index anchor, Index first, Index count) {
  return axis.from(anchor).share(count + first % axis.block);
}

Index padded_rows(const Submatrix& a) {
  return padded_share(a.down(), a.offset().row, a.offset().row, a.rows.value);
}

// p?gels anchors its columns at the first row's number.
Index padded_cols(const Submatrix& a, Index anchor) {
  return padded_share(a.across(), anchor, a.offset().col, a.cols.value);
}

Index own_rows(const Submatrix& a) { return a.down().from(a.offset().row).share(a.rows.value); }
Index own_cols(const Submatrix& a) { return a.across().from(a.offset().col).share(a.cols.value); }

Index largest_share(Index lines, Index block, Index places) { return Axis{block, places, 0, 0}.share(lines); }

// To apply blocks of reflectors to this many local rows and columns.
Index reflector_work(Index block, Index lines) {
  return std::max(block * (block - 1) / 2, lines * block) + block * block;
}

}  // namespace

Index geqrf_work(const Submatrix& a) {
  const Index block = a.descriptor.block_cols;
  return block * (padded_rows(a) + padded_cols(a, a.offset().col) + block);
}

Index gels_work(const Submatrix& a, const Submatrix& b) {
  const bool tall = a.rows.value >= a.cols.value;
  const Index block = tall ? a.descriptor.block_cols : a.descriptor.block_rows;
  const Index tau =
      tall ? a.across().share(a.offset().col + a.cols.value) : a.down().share(a.offset().row + a.rows.value);
  const Index a_cols = padded_cols(a, a.offset().row);
  Index b_cols = padded_cols(b, b.offset().row);
  if (!tall) {
    const Grid grid = a.grid().shape;
    const Index length = a.cols.value + b.offset().row % b.descriptor.block_rows;
    const Index transposed = largest_share(largest_share(length, block, grid.rows), block,
                                           std::lcm(grid.rows, grid.cols) / grid.rows);
    b_cols = std::max(b_cols, a_cols + transposed);
  }
  return tau +
         std::max(block * (padded_rows(a) + a_cols + block), reflector_work(block, padded_rows(b) + b_cols));
}

Index syevd_work(const Submatrix& a) {
  const Index n = a.rows.value;
  const Index reduction = 3 * n + a.descriptor.block_cols * std::max<Index>(own_rows(a) + 1, 3);
  return 2 * n + std::max(1 + 6 * n + 2 * own_rows(a) * own_cols(a), reduction);
}

Index heevd_work(const Submatrix& a) {
  const Index n = a.rows.value;
  const Index block = a.descriptor.block_cols;
  const Index cols = largest_share(std::max({n, block, Index{2}}), block, a.grid().shape.cols);
  return n + block * (own_rows(a) + cols + block);
}

Index heevd_real_work(const Submatrix& a) {
  return 1 + 9 * Index{a.rows.value} + 3 * own_rows(a) * own_cols(a);
}

Index evd_integer_work(const Submatrix& a) {
  return 7 * Index{a.rows.value} + 8 * Index{a.grid().shape.cols} + 2;
}

Index gesvd_work(const Submatrix& a, const Submatrix* u, const Submatrix* vt, bool complex) {
  const Index m = a.rows.value;
  const Index n = a.cols.value;
  const Index count = std::min(m, n);
  const Index rows = a.down().share(m);
  const Index cols = a.across().share(n);
  const auto on_first_process = [](Axis axis, Index lines) {
    axis.place = 0;
    return axis.share(lines);
  };
  const Index reduction = std::max({a.descriptor.block_cols * (rows + cols + 1) + cols,
                                    on_first_process(a.down(), m), on_first_process(a.across(), n)});

  // The iteration deals single vectors over all processes.
  const ProcessGrid grid = a.grid();
  const Axis singly{1, Index{grid.shape.rows} * grid.shape.cols, 0,
                    Index{grid.row} * grid.shape.cols + grid.col};
  Index vectors = 0;
  Index steps = std::max<Index>(1, 4 * count);
  if (u != nullptr) {
    vectors += count * singly.share(m);
    steps = std::max(steps, reflector_work(a.descriptor.block_cols, u->across().share(count) + rows));
  }
  if (vt != nullptr) {
    vectors += count * singly.share(n);
    steps = std::max(steps, reflector_work(a.descriptor.block_rows, vt->down().share(count) + cols));
  }
  return 1 + (complex ? 2 : 6) * std::max(m, n) + std::max(reduction, vectors + steps);
}

}  // namespace tessera::scalapack

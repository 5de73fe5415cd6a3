#include "codelets/blas/trsm.hpp"

#include "codelets/blas/gemm.hpp"
#include "codelets/blas/thin_solve.hpp"
#include "codelets/leaves.hpp"
#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"

namespace tessera::detail {
namespace {

// Solving from the left with B transposed is what BLAS calls solving from the right.
template <Scalar T>
void substitute_on_cpu(cpu::Worker& /*worker*/, const TriangularInput<T>& seen_a, Block<T> seen_b) {
  using cpu::native;
  const auto [a, triangle, diagonal] = as_stored(seen_b, seen_a);
  const Block<T> b = as_stored(seen_b, seen_b);
  const T one = 1;
  routine<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm)(
      CblasColMajor, native(seen_b.transposed ? Side::right : Side::left),
      native(stored_triangle(triangle, a)), native(op_of(a)), native(diagonal), narrow(b.rows),
      narrow(b.cols), native(one), a.data(), narrow(a.ld), b.data(), narrow(b.ld));
}

template <Scalar T>
bool is_thin_solve(const Region& b) {
  return b.rows > gpu::triangle_leaf<T> && b.cols > 0 && b.cols <= thin_columns;
}

// Halving turns nearly all of the work into products, which run several times faster than substitution.
template <class Worker, Scalar T, class Substitute>
void solve_by_halves(Worker& worker, Index leaf, Substitute* substitute, const TriangularInput<T>& a,
                     Block<T> b) {
  const Index n = b.rows;
  if (n <= leaf) return substitute(worker, a, b);
  struct Half {
    Index start;
    Index size;
  };
  Half first{0, (n / 2 + leaf - 1) / leaf * leaf};
  Half second{first.size, n - first.size};
  if (a.triangle == Triangle::upper) std::swap(first, second);
  const auto of_a = [&](Half rows, Half cols) {
    return part(a.matrix, rows.start, cols.start, rows.size, cols.size);
  };
  const auto of_b = [&](Half rows) { return part(b, rows.start, 0, rows.size, b.cols); };

  solve_by_halves(worker, leaf, substitute, a.of(of_a(first, first)), of_b(first));
  gemm(worker, -1, of_a(second, first), of_b(first), 1, of_b(second));
  solve_by_halves(worker, leaf, substitute, a.of(of_a(second, second)), of_b(second));
}

}  // namespace

template <Scalar T>
void cpu::trsm(Worker& worker, Side side, const TriangularInput<T>& a, Block<T> b) {
  if (side == Side::right) return trsm<T>(worker, Side::left, transpose(a), transpose(b));
  solve_by_halves(worker, 64, substitute_on_cpu<T>, a, b);
}
TESSERA_INSTANTIATE(cpu::trsm);

#if TESSERA_CUDA
template <Scalar T>
void gpu::trsm(Worker& worker, Side side, const TriangularInput<T>& a, Block<T> b) {
  if (side == Side::right) return trsm<T>(worker, Side::left, transpose(a), transpose(b));
  if (is_thin_solve<T>(b)) return substitute_thin<T>(worker, a.triangle, a.diagonal, {a.matrix}, {b});
  if (b.transposed && b.cols >= many_sides)
    return solve_by_halves(worker, many_sides_leaf<T>, substitute_many<T>, a, b);
  solve_by_halves(worker, triangle_leaf<T>, substitute<T>, a, b);
}
TESSERA_INSTANTIATE(gpu::trsm);
#endif

template <Scalar T>
void trsm(Priority priority, Side side, const Triangular<Tile<T>>& a, const Tile<T>& b) {
  if (b.is_blank()) return;
  const Triangular<Region> shape = a.template of<Region>(a.matrix);
  submit(
      {"trsm", priority, cheaper_place(a.matrix, b),
       multiply_adds<T>(volume(b.rows, b.cols, a.matrix.rows) / 2, a.matrix.rows)
           .by(is_thin_solve<T>(side == Side::left ? b : transpose(b)) ? thin_solve_kernel : trsm_kernel)},
      [=](auto& worker, auto a_block, auto b_block) { trsm(worker, side, shape.of(a_block), b_block); },
      read(a.matrix), update(b));
}
TESSERA_INSTANTIATE(trsm);

}  // namespace tessera::detail

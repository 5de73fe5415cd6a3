#include "codelets/mixed/inverse.hpp"

#include "codelets/blas/trsm.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/mixed/operations.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Half of the identity's columns need only the corner of A that has their ones.
template <class Worker, Scalar T>
void invert_by_halves(Worker& worker, const TriangularInput<T>& a, Block<T> inverse) {
  assign_block(worker, 0, inverse);
  assign_block(worker, 1, diagonal_of(inverse));
  const Index n = inverse.rows;
  const Index half = n / 2;
  const bool is_lower = a.triangle == Triangle::lower;
  trsm(worker, Side::left, a, part(inverse, 0, is_lower ? 0 : half, n, n - half));
  const auto corner = [&, at = is_lower ? n - half : 0](auto block) {
    return part(block, at, at, half, half);
  };
  if (half > 0) trsm(worker, Side::left, a.of(corner(a.matrix)), corner(inverse));
}

}  // namespace

template <Scalar T>
Tile<T> inverse_in_double(Priority priority, const Triangular<Tile<Single<T>>>& a) {
  const Index n = a.matrix.rows;
  const Tile<T> inverse = scratch_tile<T>(a.matrix.graph(), a.matrix.owner(), n, n);
  submit(
      {"trsm", priority, {}, multiply_adds<T>(volume(n, n, n) * 5 / 16, n + n / 2, n * n).by(trsm_kernel)},
      [shape = a.template of<Region>(a.matrix)](auto& worker, auto a_block, auto inverse_block) {
        const Block<T> widened = scratch_block<T>(worker, a_block.rows, a_block.cols);
        for_each_entry(worker, widened, Band::all(), Widen<T>{a_block, widened});
        invert_by_halves(worker, shape.template of<Input<T>>(widened), inverse_block);
      },
      read(a.matrix), write(inverse));
  return inverse;
}
TESSERA_INSTANTIATE_DOUBLE(inverse_in_double);

}  // namespace tessera::detail

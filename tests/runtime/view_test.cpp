#include <gtest/gtest.h>

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/lu/lu.hpp"
#include "api/call.hpp"
#include "tessera/arithmetic.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

using Z = std::complex<double>;

// A 50 x 50 matrix at (21, 5) of a larger one, whose tiles it cuts through.
Dense framed(const Dense& a) {
  return {80, 70,
          [&](Index i, Index j) { return i >= 21 && i < 71 && j >= 5 && j < 55 ? a(i - 21, j - 5) : 7; }};
}

TEST(TileView, FactorsCholeskyInsideALargerMatrix) {
  on_every_grid([](const Context& context) {
    const Dense a = positive_definite<Z>(50);
    const Matrix<Z> frame = framed(a).on<Z>(context);
    detail::collective(context, "test", {},
                       [&] { factor_cholesky(part(detail::view(frame), 21, 5, 50, 50)); });
    const Dense packed = frame.block({21, 5}, 50, 50);
    const Dense l = triangle_of(packed, Triangle::lower);
    EXPECT_LT(scaled_residual<Z>(l * with_op(Op::adjoint, l) - a, norm(Norm::one, a)), lapack_bound);
    EXPECT_EQ(Dense(frame), framed(packed));
  });
}

TEST(TileView, FactorsTheLuOfATransposedPart) {
  on_every_grid([](const Context& context) {
    const Dense a = random<Z>(50, 50);
    const Matrix<Z> frame = framed(with_op(Op::transpose, a)).on<Z>(context);
    std::vector<Index> pivots;
    detail::collective(context, "test", {},
                       [&] { pivots = factor_lu(transpose(part(detail::view(frame), 21, 5, 50, 50))); });
    const Dense packed = with_op(Op::transpose, frame.block({21, 5}, 50, 50));
    const Dense u = triangle_of(packed, Triangle::upper);
    const Dense residual =
        (packed - u + identity(50)) * u - rows_permuted(a, detail::permutation_from_pivots(pivots, 50));
    EXPECT_LT(scaled_residual<Z>(residual, norm(Norm::one, a)), lapack_bound);
  });
}

// A row of tiles lies on all of a rank's GPUs. On CPUs, all that their number does is to split the tasks.
TEST(TileView, SumsRowsOverSeveralGpusOfARank) {
  const Context split(MPI_COMM_WORLD, {.device = Device::cpu, .tile = tile});
  const_cast<detail::Machine&>(detail::Internals::graph(split).machine()).gpus_per_rank = 3;
  const Dense a = random<Z>(70, 200);
  const Matrix<Z> matrix = a.on<Z>(split);
  for (const Norm kind : {Norm::one, Norm::infinity, Norm::max, Norm::frobenius})
    EXPECT_NEAR(tessera::norm(kind, matrix) / norm(kind, a), 1, 1e-14);
}

}  // namespace
}  // namespace tessera::test

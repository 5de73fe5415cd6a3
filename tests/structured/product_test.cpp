#include "algorithms/structured/product.hpp"

#include <gtest/gtest.h>

#include "algorithms/blas/copy.hpp"
#include "api/call.hpp"
#include "tests/structured/displacements.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

using detail::Displacement;

template <class T>
class FastProductOf : public testing::Test {};
TYPED_TEST_SUITE(FastProductOf, Scalars);

template <Scalar T>
void expect_product(const Displacement<T>& a, Index columns) {
  const Dense x = random<T>(a.n, columns);
  const Matrix<T> source = x.on<T>(context());
  const Matrix<T> target(context(), a.n, columns);
  detail::collective(context(), "product", {},
                     [&] { copy(mapped(fast_product(a), detail::view(source)), detail::view(target)); });
  const Dense t = expanded(a);
  EXPECT_LT(norm(Norm::frobenius, t * x - target),
            20 * epsilon<T> * norm(Norm::frobenius, t) * norm(Norm::frobenius, x));
}

TYPED_TEST(FastProductOf, FollowsStridesAndCuts) {
  for (const auto& [n, rank, stride, row_cut, col_cut] : {std::array<Index, 5>{1, 1, 1, 0, 0},
                                                          {37, 3, 1, 0, 0},
                                                          {36, 6, 3, 0, 0},
                                                          {41, 2, 1, 13, 0},
                                                          {41, 2, 1, 0, 40},
                                                          {40, 3, 2, 10, 22}}) {
    SCOPED_TRACE(testing::Message() << n << " with cuts " << row_cut << " and " << col_cut);
    expect_product(
        random_displacement<TypeParam>({detail::Structure::general, n, rank, stride, row_cut, col_cut}),
        2 * n + 3);
  }
}

TYPED_TEST(FastProductOf, TakesAToeplitzMatrixAsOneCirculant) {
  for (const Index n : {1, 2, 64, 65, 131}) expect_product(random_block_toeplitz<TypeParam>(n, 1), n);
}

}  // namespace
}  // namespace tessera::test

// The two-stage reductions as the solvers call them, with bands of any width.
#include "algorithms/eigen/reduction.hpp"

#include <gtest/gtest.h>

#include "api/call.hpp"
#include "tests/spectral/reduction_checks.hpp"

namespace tessera::test {
namespace {

using detail::Keep;

template <Scalar T>
Dense formed(const Context& context, Op op, const detail::TwoStageReflectors<T>& q, Index n,
             Index tile_size) {
  const Matrix<T> c = identity(n).on<T>(context, tile_size);
  detail::collective(context, "test", {}, [&] { q.apply(op, detail::view(c)); });
  return c;
}

template <Scalar T>
detail::Tridiagonalization<T> tridiagonalized(const Matrix<T>& a, Keep keep,
                                              std::optional<Index> width = {}) {
  detail::Tridiagonalization<T> result;
  detail::collective(a.context(), "test", {}, [&] { result = tridiagonalize(detail::view(a), keep, width); });
  return result;
}

template <Scalar T>
void expect_tridiagonalization(const Context& context, const Dense& a, Index tile_size = tile,
                               std::optional<Index> width = {}) {
  const Index n = a.rows();
  SCOPED_TRACE(testing::Message() << "order " << n << ", tile " << tile_size << ", band "
                                  << width.value_or(0));
  const Dense lower = triangle_of(a, Triangle::lower, not_a_number);
  const auto [d, e, reflectors] = tridiagonalized(lower.on<T>(context, tile_size), Keep::reflectors, width);
  ASSERT_EQ(std::ssize(d), n);
  ASSERT_EQ(std::ssize(e), std::max<Index>(n - 1, 0));
  const Dense q = formed(context, Op::none, reflectors, n, tile_size);
  expect_reduction<T>(a, q, condensed(d, e, {-1, 1}), q);
}

template <class T>
class Tridiagonalize : public testing::Test {};
TYPED_TEST_SUITE(Tridiagonalize, Scalars);

TYPED_TEST(Tridiagonalize, TakesTinyAndRaggedOrders) {
  for (const Index n : {0, 1, 2, 3, 17, 33, 34, 66})
    expect_tridiagonalization<TypeParam>(context(), random_symmetric<TypeParam>(n));
}

TYPED_TEST(Tridiagonalize, RunsOnEveryGrid) {
  on_every_grid([](const Context& context) {
    expect_tridiagonalization<TypeParam>(context, random_symmetric<TypeParam>(203), 72);
  });
}

TYPED_TEST(Tridiagonalize, TakesDegenerateMatrices) {
  for (const Dense& a : degenerate_matrices(70, 70))
    expect_tridiagonalization<TypeParam>(context(), a, 40, 10);
}

TEST(Reductions, TakeAnyBandWithAnyTile) {
  using Z = std::complex<double>;
  const Dense tall = random<Z>(50, 41);
  for (const Index width : {1, 2, 5, 16, 23}) {
    expect_tridiagonalization<Z>(context(), random_symmetric<Z>(41), tile, width);
    const Matrix<Z> a = tall.on<Z>(context());
    detail::Bidiagonalization<Z> found;
    detail::collective(context(), "test", {},
                       [&] { found = bidiagonalize(detail::view(a), Keep::reflectors, width); });
    const Dense q = adjoint_of(formed(context(), Op::adjoint, found.q, 50, tile));
    expect_reduction<Z>(tall, leading(q, 50, 41), condensed(found.d, found.e, {1}),
                        formed(context(), Op::none, found.p, 41, tile));
  }
}

TEST(Reductions, TakeABlankMatrix) {
  const auto found = tridiagonalized(Matrix<double>(context(), 70, 70), Keep::reflectors);
  const Dense q = formed(context(), Op::none, found.q, 70, tile);
  expect_reduction<double>(Dense(70, 70), q, condensed(found.d, found.e, {-1, 1}), q);
}

// The entries min(i, j) have the eigenvalues 1 / (4 sin²((2k − 1) π / (4n + 2))).
TEST(Reductions, KeepTheEigenvaluesWithoutReflectors) {
  constexpr int n = 400;
  Matrix<double> a(context(), n, n, 100);
  a.fill([](Index i, Index j) { return std::min(i, j) + 1; });
  auto found = tridiagonalized(a, Keep::values);
  ASSERT_EQ(LAPACKE_dsterf(n, found.d.data(), found.e.data()), 0);
  for (int k = 1; k <= n; ++k) {
    const double exact = std::pow(2 * std::sin((2 * k - 1) * M_PI / (4 * n + 2)), -2);
    EXPECT_NEAR(found.d[n - k], exact, n * epsilon<double> * found.d.back());
  }
}

}  // namespace
}  // namespace tessera::test

#include "tessera/polar.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "algorithms/svd/qdwh.hpp"
#include "api/call.hpp"
#include "tests/spectral/matrices.hpp"

namespace tessera::test {
namespace {

template <class T>
class PolarOf : public testing::Test {};
TYPED_TEST_SUITE(PolarOf, Scalars);

// A Hermitian matrix is positive semidefinite if its singular values add up to its trace.
double excess_over_trace(const Dense& h) {
  const std::vector<double> values = lapack_singular_values(h);
  double excess = std::accumulate(values.begin(), values.end(), 0.0);
  for (Index i = 0; i < h.rows(); ++i) excess -= h(i, i).real();
  return excess;
}

template <Scalar T>
Polar<T> checked_polar(const Context& context, const Dense& a, const PolarOptions& options = {}) {
  Polar<T> factors = polar(a.on<T>(context), options);
  const Dense u = factors.u;
  const Dense h = factors.h;
  const double size = norm(Norm::frobenius, a);
  const double bound = lapack_bound * static_cast<double>(a.rows()) * epsilon<T> / 2;
  EXPECT_LT(scaled_residual<T>(a - u * h, norm(Norm::one, a)), lapack_bound);
  EXPECT_LT(orthogonality<T>(u), lapack_bound);
  EXPECT_EQ(h, adjoint_of(h));
  EXPECT_LE(excess_over_trace(h), bound * size);
  EXPECT_LE(factors.residual.value_or(not_a_number), bound);
  EXPECT_NEAR(factors.norm, size, bound * size);
  EXPECT_LE(factors.iterations, 6);
  return factors;
}

TYPED_TEST(PolarOf, DecomposesAnyShape) {
  on_every_grid([](const Context& context) {
    for (const auto& [m, n] : {std::pair{0, 0}, {5, 0}, {1, 1}, {7, 7}, {40, 1}, {33, 33}, {50, 21}}) {
      SCOPED_TRACE(testing::Message() << m << " x " << n);
      EXPECT_EQ(checked_polar<TypeParam>(context, random<TypeParam>(m, n)).perturbation, 0);
    }
  });
}

TYPED_TEST(PolarOf, MeetsLapacksBoundsOnHardMatrices) {
  for (const KnownMatrix& known : hard_matrices<TypeParam>(37, 35)) {
    SCOPED_TRACE(known.name);
    checked_polar<TypeParam>(context(), known.a);
  }
}

TEST(Polar, TakesAtMostSixIterationsAndEstimatesTheCondition) {
  for (const double condition : {1.0, 1e2, 1e4, 1e8, 1e12, 1e14, 1e16}) {
    SCOPED_TRACE(condition);
    const Polar<double> factors = checked_polar<double>(context(), with_condition<double>(48, 48, condition));
    EXPECT_NEAR(std::log10(factors.rcond * condition), 0, condition < 1e15 ? 0.2 : 1.5);
  }
}

// QR steps without pivoting lose many digits on these.
TEST(Polar, IsStableWhereLeadingColumnsAreDependent) {
  on_every_grid([](const Context& context) {
    const Dense noise = random<double>(40, 40);
    for (const double gap : {1e-5, 1e-13, 0.0}) {
      SCOPED_TRACE(gap);
      const Dense a(40, 40, [&](Index i, Index j) {
        return i <= j ? noise(i, j) * (i == j && j % 8 == 1 ? gap : 1) + (i == j && j % 8 != 1 ? 4.0 : 0.0)
                      : 0;
      });
      checked_polar<double>(context, a);
    }
  });
}

TYPED_TEST(PolarOf, KeepsItsAccuracyAtTheEndsOfTheRange) {
  using T = TypeParam;
  const bool single = std::same_as<Real<T>, float>;
  const Dense a(2, 2, [](Index i, Index j) { return std::array{3, 0, 4, 5}.at(2 * i + j); });
  const Dense u(2, 2, [](Index i, Index j) { return std::array{2, -1, 1, 2}.at(2 * i + j) / std::sqrt(5); });
  for (const double size : {single ? 1e37 : 1e300, single ? 1e-37 : 1e-300}) {
    const Polar<T> factors = polar((size * a).on<T>(context()));
    EXPECT_LT(norm(Norm::max, factors.u - u), 8 * epsilon<T>);
    EXPECT_LT(norm(Norm::max, (1 / size) * factors.h - adjoint_of(u) * a), 40 * epsilon<T>);
    EXPECT_NEAR(factors.rcond, 1.0 / 3, 1e-3);
  }
}

TEST(Polar, ReadsOnlyTheTriangleThatIsNamedAndSavesItsQr) {
  const Dense a =
      triangle_of(random<double>(50, 33), Triangle::upper) + diagonal_matrix(50, 33, std::vector(33, 4.0));
  const auto tasks_for = [](const std::function<void()>& call) {
    const Statistics before = context().statistics();
    call();
    const Statistics after = context().statistics();
    return after.cpu_tasks + after.cuda_tasks - before.cpu_tasks - before.cuda_tasks;
  };
  const Dense expected = checked_polar<double>(context(), a).u;
  const Polar<double> named = polar(triangle_of(a, Triangle::upper, not_a_number).on<double>(context()),
                                    {.with_h = false, .upper_triangular = true});
  EXPECT_LT(norm(Norm::max, named.u - expected), 1e-14);
  EXPECT_EQ(named.h.rows(), 0);
  EXPECT_FALSE(named.residual);

  Dense full = a;
  full(49, 0) = 1e-30;
  EXPECT_LT(tasks_for([&] { static_cast<void>(polar(a.on<double>(context()))); }),
            tasks_for([&] { static_cast<void>(polar(full.on<double>(context()))); }));
}

TEST(Polar, PerturbsOnlyASingularMatrixAndByAsMuchAsAsked) {
  const Dense ones(20, 20, [](Index, Index) { return 1; });
  EXPECT_EQ(checked_polar<double>(context(), ones).perturbation, epsilon<double>);
  EXPECT_EQ(checked_polar<double>(context(), random<double>(20, 20), {.perturbation = 1e-6}).perturbation, 0);

  const Polar<double> factors = polar(ones.on<double>(context()), {.perturbation = 1e-6});
  const double residual = norm(Norm::frobenius, ones - Dense(factors.u) * factors.h) / 20;
  EXPECT_EQ(factors.perturbation, 1e-6);
  EXPECT_GT(residual, 1e-8);
  EXPECT_LT(residual, 2e-6);
  EXPECT_NEAR(factors.residual.value_or(not_a_number), residual, 1e-14);
  EXPECT_LT(orthogonality<double>(factors.u), lapack_bound);
}

TEST(Polar, ReportsThatItDidNotConverge) {
  const Matrix<double> singular = diagonal_matrix(3, 3, {1, 1, 0}).on<double>(context());
  const auto iterate = [&] {
    detail::collective(context(), "qdwh", {}, [&] { iterate_qdwh(detail::view(singular), 0.5); });
  };
  EXPECT_TRUE(fails_with(iterate, ErrorKind::no_convergence));
}

TEST(Polar, RefusesBadInput) {
  const auto call = [](const Dense& a, PolarOptions options = {}) {
    return [=] { static_cast<void>(polar(a.on<double>(context()), options)); };
  };
  Dense broken = random<double>(20, 20);
  broken(18, 3) = not_a_number;
  EXPECT_TRUE(fails_with(call(broken), ErrorKind::invalid_input, 19, "column 4"));
  EXPECT_TRUE(fails_with(call(random<double>(3, 4)), ErrorKind::invalid_argument, {}, "3 x 4"));
  for (const double size : {-1.0, 2.0, not_a_number})
    EXPECT_TRUE(fails_with(call(identity(2), {.perturbation = size}), ErrorKind::invalid_argument, {},
                           "perturbation"));
  EXPECT_TRUE(fails_with(call(Dense(4, 1, [](Index, Index) { return 1e308; })), ErrorKind::overflow, 1));
}

}  // namespace
}  // namespace tessera::test

#include "tessera/eigen.hpp"

#include <map>
#include <numbers>
#include <span>
#include <string>

#include "tests/spectral/eigen_checks.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

constexpr Index order = 50;

// Two reflections of a diagonal matrix, rounded to T.
template <Scalar T>
Dense with_eigenvalues(const std::function<double(double)>& value) {
  Dense a(order, order, [&](Index i, Index j) { return i == j ? value(static_cast<double>(i)) : 0; });
  for (const unsigned seed : {1, 2}) {
    const Dense u = random<T>(order, 1, seed);
    const Dense reflection =
        identity(order) - 2 / std::pow(norm(Norm::frobenius, u), 2) * u * with_op(Op::adjoint, u);
    a = reflection * a * reflection;
  }
  return {order, order, [&](Index i, Index j) { return Dense::as<T>((a(i, j) + std::conj(a(j, i))) / 2.0); }};
}

template <Scalar T>
std::map<std::string, Dense> hard_hermitian_matrices() {
  const Dense u = random<T>(order, 1);
  return {
      {"clustered", with_eigenvalues<T>([](double i) { return 1 + 10 * i * epsilon<T>; })},
      {"repeated", with_eigenvalues<T>([](double i) { return std::fmod(i, 3) - 1; })},
      {"graded", with_eigenvalues<T>([](double i) { return std::pow(epsilon<T>, i / order); })},
      {"rank one", u * with_op(Op::adjoint, u)},
      {"zero", Dense(order, order)},
      {"glued Wilkinson", glued_wilkinson(63, std::sqrt(epsilon<T>))},
  };
}

Dense::Value leading_entry(const Dense& v, Index j) {
  const std::span column(v.data() + j * v.rows(), v.rows());
  const auto size = [](Dense::Value entry) { return std::abs(entry); };
  const double threshold = 3 / std::numbers::pi * size(std::ranges::max(column, {}, size));
  return *std::ranges::find_if(column, [&](Dense::Value entry) { return size(entry) >= threshold; });
}

void expect_leading_entries_positive(const Dense& v) {
  for (Index j = 0; j < v.cols(); ++j) {
    ASSERT_GT(leading_entry(v, j).real(), 0) << "column " << j;
    ASSERT_EQ(leading_entry(v, j).imag(), 0) << "column " << j;
  }
}

template <Scalar T>
void check_eig(const Context& on, const Dense& a, Triangle triangle = Triangle::lower, Index tile_size = 0) {
  const Dense stored = triangle_of(a, triangle, not_a_number);
  const std::vector<double> expected = lapack_eigenvalues(a);
  const Eigensystem<T> result = eig(stored.on<T>(on, tile_size), triangle);
  const Dense v = result.vectors;
  expect_eigenvalues(result.values, expected);
  expect_eigenvectors(a, result.values, v);
  expect_leading_entries_positive(v);
  expect_eigenvalues(eigenvalues(stored.on<T>(on, tile_size), triangle), expected);
}

template <Scalar T>
class Eig : public testing::Test {};
TYPED_TEST_SUITE(Eig, Scalars);

TYPED_TEST(Eig, HardSpectraMeetLapacksBounds) {
  for (const auto& [name, a] : hard_hermitian_matrices<TypeParam>()) {
    SCOPED_TRACE(name);
    for (const Index tile_size : {tile, a.rows()})
      check_eig<TypeParam>(context(), a, Triangle::lower, tile_size);
  }
}

// The columns that a reduction meets in these have squares that underflow.
TYPED_TEST(Eig, MatricesOfLowRankOrWeakCoupling) {
  const double faint = std::sqrt(std::numeric_limits<Real<TypeParam>>::denorm_min());
  const Dense noise = random_symmetric<TypeParam>(600);
  const std::map<std::string, std::function<Dense::Value(Index, Index)>> matrices{
      {"ones", [](Index, Index) { return 1; }},
      {"bipartite", [](Index i, Index j) { return (i < 20) != (j < 20) ? 1 : 0; }},
      {"few rows", [](Index i, Index j) { return i % 7 == 0 && j % 7 == 0 ? 1 + (i + j) % 3 : 0; }},
      {"weakly coupled", [&](Index i, Index j) { return noise(i, j) * ((i == 0) != (j == 0) ? faint : 1); }},
  };
  std::vector<std::pair<Index, Index>> orders_and_tiles{{49, 49}, {49, 16}};
  if (device() == Device::gpu)
    orders_and_tiles.insert(orders_and_tiles.end(), {{300, 300}, {600, 600}, {300, 128}});
  for (const auto& [name, entry] : matrices) {
    for (const auto& [n, tile_size] : orders_and_tiles) {
      SCOPED_TRACE(testing::Message() << name << ", " << n << ", tile " << tile_size);
      check_eig<TypeParam>(context(), Dense(n, n, entry), Triangle::lower, tile_size);
    }
  }
}

TYPED_TEST(Eig, AnySizeTriangleAndGrid) {
  for (const Index n : {0, 1, 5, 17})
    check_eig<TypeParam>(context(), random_symmetric<TypeParam>(n), Triangle::upper);
  on_every_grid([](const Context& on) { check_eig<TypeParam>(on, random_symmetric<TypeParam>(order)); });
}

TYPED_TEST(Eig, AFewLargeTiles) {
  if (device() != Device::gpu) GTEST_SKIP() << "only a GPU joins them";
  check_eig<TypeParam>(context(), random_symmetric<TypeParam>(1100), Triangle::lower, 1024);
}

TYPED_TEST(Eig, AnyScale) {
  using Limits = std::numeric_limits<Real<TypeParam>>;
  for (const int exponent : {Limits::max_exponent - 8, Limits::min_exponent + Limits::digits})
    check_eig<TypeParam>(context(), std::ldexp(1.0, exponent) * random_symmetric<TypeParam>(20));
}

// Every vector of a Hermitian Toeplitz matrix has the same magnitudes backwards, so its largest entries tie.
TYPED_TEST(Eig, VectorsWithTiesMatchTheirClosedFormOnEveryTileAndGrid) {
  constexpr Index n = 24;
  const Dense::Value turn = is_complex<TypeParam> ? Dense::Value(0, 1) : 1;
  const Dense a(n, n, [&](Index i, Index j) {
    return (i == j + 1 ? -turn : 0.0) + (j == i + 1 ? -std::conj(turn) : 0.0);
  });
  const Dense waves(n, n, [&](Index i, Index j) {
    const double angle = std::numbers::pi * static_cast<double>((i + 1) * (j + 1)) / (n + 1);
    return std::pow(turn, static_cast<int>(i)) * std::sin(angle) * std::sqrt(2.0 / (n + 1));
  });
  const Dense expected(n, n, [&](Index i, Index j) {
    return waves(i, j) * std::polar(1.0, -std::arg(leading_entry(waves, j)));
  });
  on_every_grid([&](const Context& on) {
    for (const Index tile_size : {7, 32}) {
      const Eigensystem<TypeParam> result = eig(a.on<TypeParam>(on, tile_size));
      EXPECT_LT(norm(Norm::max, Dense(result.vectors) - expected), 1000 * epsilon<TypeParam>);
      EXPECT_TRUE(result.clusters.empty());
    }
  });
}

TYPED_TEST(Eig, ReportsClusters) {
  const Dense a = with_eigenvalues<TypeParam>([](double i) { return std::clamp(i, 3.0, 40.0); });
  EXPECT_EQ(eig(a.on<TypeParam>(context())).clusters, (std::vector<Cluster>{{0, 4}, {40, 10}}));
}

TYPED_TEST(Eig, SolvesTheGeneralizedProblem) {
  using T = TypeParam;
  const Dense a = random_symmetric<T>(order, Symmetry::hermitian, 2);
  const Dense b = positive_definite<T>(order);
  std::vector<double> expected(order);
  ASSERT_EQ(LAPACKE_zhegv(LAPACK_COL_MAJOR, 1, 'N', 'L', order, Dense(a).data(), order, Dense(b).data(),
                          order, expected.data()),
            0);
  const auto upper = [](const Dense& x, Index tile_size) {
    return triangle_of(x, Triangle::upper, not_a_number).on<T>(context(), tile_size);
  };
  expect_eigenvalues(eigenvalues(upper(a, tile), upper(b, 11), Triangle::upper), expected);

  const Eigensystem<T> result = eig(a.on<T>(context()), b.on<T>(context()));
  const Dense v = result.vectors;
  expect_eigenvalues(result.values, expected);
  EXPECT_LT(scaled_residual<T>(a * v - b * times_diagonal(v, result.values),
                               norm(Norm::one, a) * norm(Norm::one, v)),
            lapack_bound);
  EXPECT_LT(scaled_residual<T>(with_op(Op::adjoint, v) * b * v - identity(order), 1), lapack_bound);
  expect_leading_entries_positive(v);
}

TEST(EigInput, APencilMayHaveAnyUnits) {
  const auto in_units = [](const Dense& x) {
    const auto unit = [](Index i) { return i % 2 == 0 ? 0x1p500 : 0x1p-500; };
    return Dense(20, 20, [&](Index i, Index j) { return x(i, j) * unit(i) * unit(j); }).on<double>(context());
  };
  const Dense a = random_symmetric<double>(20);
  expect_eigenvalues(eigenvalues(in_units(a), in_units(identity(20))), lapack_eigenvalues(a));
  EXPECT_TRUE(eig(Matrix<double>(context(), 0, 0), Matrix<double>(context(), 0, 0)).values.empty());
}

TEST(EigInput, TheDiagonalsImaginaryPartsCountAsZero) {
  using T = std::complex<double>;
  const Dense a = random_symmetric<T>(20);
  expect_eigenvalues(eigenvalues((a + T(0, 1e300) * identity(20)).on<T>(context()), Triangle::lower),
                     lapack_eigenvalues(a));
}

TEST(EigInput, FailsWithItsCause) {
  const auto solve = [](const Dense& a, const Dense& b) {
    return [=] { (void)eig(a.on<double>(context()), b.on<double>(context())); };
  };
  const Dense good = identity(20);
  Dense bad = good;
  bad(18, 18) = -1;
  EXPECT_TRUE(fails_with(solve(good, bad), ErrorKind::not_positive_definite, 19, "in B"));
  bad(17, 2) = not_a_number;
  EXPECT_TRUE(fails_with(solve(good, bad), ErrorKind::invalid_input, 18, "the matrix B has a NaN"));
  EXPECT_TRUE(
      fails_with([&] { (void)eig(bad.on<double>(context())); }, ErrorKind::invalid_input, 18, "column 3"));
  EXPECT_TRUE(fails_with(solve(good, identity(3)), ErrorKind::invalid_argument, {}, "must be 20 x 20"));
  EXPECT_TRUE(fails_with(solve(1e300 * good, 1e-300 * good), ErrorKind::overflow, 1));
  EXPECT_TRUE(fails_with([] { (void)eigenvalues(Matrix<float>(context(), 3, 4)); },
                         ErrorKind::invalid_argument, {}, "square"));
  const Dense huge(20, 20, [](Index, Index) { return 1e308; });
  EXPECT_TRUE(fails_with([&] { (void)eigenvalues(huge.on<double>(context())); }, ErrorKind::overflow, 20));
}

}  // namespace
}  // namespace tessera::test

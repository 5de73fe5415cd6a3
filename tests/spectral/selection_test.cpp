// Parts of a spectrum.
#include <limits>

#include "tessera/arithmetic.hpp"
#include "tessera/eigen.hpp"
#include "tessera/svd.hpp"
#include "tests/spectral/eigen_checks.hpp"
#include "tests/spectral/matrices.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

template <class T>
class PartOf : public testing::Test {};
TYPED_TEST_SUITE(PartOf, Scalars);

template <class R>
void expect_values_from(Index first, Index count, const std::vector<R>& found,
                        const std::vector<double>& all) {
  ASSERT_EQ(std::ssize(found), count);
  const double bound =
      static_cast<double>(all.size()) * epsilon<R> * std::max(std::abs(all.front()), std::abs(all.back()));
  for (Index k = 0; k < count; ++k) EXPECT_NEAR(found[k], all[first + k], bound) << "value " << k;
}

template <Scalar T>
void expect_pairs(const Dense& a, const Dense& b, const Eigensystem<T>& found) {
  const Dense v = found.vectors;
  ASSERT_EQ(v.rows(), a.rows());
  ASSERT_EQ(v.cols(), std::ssize(found.values));
  if (v.cols() == 0) return;
  const double bound = lapack_bound * static_cast<double>(a.rows()) * epsilon<T>;
  EXPECT_LE(norm(Norm::one, a * v - times_diagonal(b * v, found.values)), bound * norm(Norm::one, a));
  EXPECT_LE(norm(Norm::one, adjoint_of(v) * b * v - identity(v.cols())), bound);
}

struct KnownPart {
  Selection which;
  Index first;
  Index count;
};

std::vector<KnownPart> parts_of(const std::vector<double>& values) {
  const Index n = std::ssize(values);
  const auto after = [&](Index k) { return (values[k] + values[k + 1]) / 2; };
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return {{Selection::lowest(5), 0, 5},
          {Selection::highest(19), n - 19, 19},
          {Selection::indices(20, 1), 20, 1},
          {Selection::lowest(0), 0, 0},
          {Selection::interval(after(9), after(30)), 10, 21},
          {Selection::interval(-infinity, after(2)), 0, 3},
          {Selection::interval(values.back() + 1, infinity), n, 0}};
}

TYPED_TEST(PartOf, AHermitianMatrixOnEveryGridAndTile) {
  const Dense a = 8.0 * random_symmetric<TypeParam>(45);
  const std::vector<double> all = lapack_eigenvalues(a);
  const auto check = [&](const Context& on, Index tile_size) {
    for (const auto& [which, first, count] : parts_of(all)) {
      const Eigensystem<TypeParam> found = eig(a.on<TypeParam>(on, tile_size), which);
      expect_values_from(first, count, found.values, all);
      expect_pairs(a, identity(a.rows()), found);
      expect_values_from(first, count, eigenvalues(a.on<TypeParam>(on, tile_size), which), all);
    }
  };
  on_every_grid([&](const Context& on) { check(on, tile); });
  check(context(), 64);
}

TYPED_TEST(PartOf, AClusterHasOrthogonalVectors) {
  const Dense q = random_unitary<TypeParam>(48, 48, 3);
  std::vector<double> values(48);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::floor(static_cast<double>(k) / 16);
  const Dense a = q * diagonal_matrix(values) * adjoint_of(q);
  const Eigensystem<TypeParam> found =
      eig(a.on<TypeParam>(context()), Selection::indices(10, 23), Triangle::lower);
  expect_values_from(10, 23, found.values, values);
  expect_pairs(a, identity(48), found);
  EXPECT_EQ(found.clusters, std::vector<Cluster>({{0, 6}, {6, 16}, {22, 1}}));
}

// With B = L Lᴴ and A = L C Lᴴ, the pencil has the values of C.
TYPED_TEST(PartOf, APencilFromItsMatrixOrFromFactorsThatServeAgain) {
  constexpr Index n = 40;
  const Dense l = identity(n) + 0.0625 * triangle_of(random<TypeParam>(n, n, 4), Triangle::lower);
  const Dense c = random_symmetric<TypeParam>(n);
  const Dense a = l * c * adjoint_of(l);
  const Dense b = l * adjoint_of(l);
  const std::vector<double> all = lapack_eigenvalues(c);
  const Cholesky<TypeParam> lower = cholesky(b.on<TypeParam>(context()), Triangle::lower);
  const Cholesky<TypeParam> upper =
      cholesky((1024.0 * b).on<TypeParam>(context(), 11), Triangle::upper, Scaling::equilibrate);
  for (const auto& [which, first, count] : parts_of(all)) {
    const auto left = [&](double scale) { return (scale * a).on<TypeParam>(context()); };
    for (const auto& found : {eig(left(1), b.on<TypeParam>(context()), which, Triangle::lower),
                              eig(left(1), lower, which, Triangle::lower)}) {
      expect_values_from(first, count, found.values, all);
      expect_pairs(a, b, found);
    }
    expect_pairs(1024.0 * a, 1024.0 * b, eig(left(1024), upper, which, Triangle::lower));
    expect_values_from(first, count, eigenvalues(left(1024), upper, which, Triangle::lower), all);
  }
}

// Springs between masses of 1, 1e-18 and 1.
TEST(Part, OfAGradedPencilKeepsItsSmallValues) {
  const Dense k = by_rows({{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}});
  const Cholesky<double> m = cholesky(diagonal_matrix<double>({1, 1e-18, 1}).on<double>(context()));
  for (const Selection& which : {Selection::lowest(2), Selection::interval(0, 3)}) {
    const Eigensystem<double> found = eig(k.on<double>(context()), m, which);
    ASSERT_EQ(found.vectors.cols(), 2);
    EXPECT_NEAR(found.values[0], 1, 1e-12);
    EXPECT_NEAR(found.values[1], 2, 1e-12);
    EXPECT_NEAR(Dense(found.vectors)(0, 1).real(), std::sqrt(0.5), 1e-12);
  }
}

TEST(Part, ThatDoesNotFitIsRefused) {
  const auto refuses = [](const Selection& which, const std::string& text) {
    return fails_with([&] { static_cast<void>(eig(identity(5).on<double>(context()), which)); },
                      ErrorKind::invalid_argument, {}, text);
  };
  EXPECT_TRUE(refuses(Selection::highest(6), "has 5 eigenvalues"));
  EXPECT_TRUE(refuses(Selection::indices(3, 3), "after the lowest 3"));
  EXPECT_TRUE(refuses(Selection::lowest(-1), "negative"));
  EXPECT_TRUE(refuses(Selection::interval(1, 0), "no interval"));
  EXPECT_TRUE(refuses(Selection::interval(not_a_number, 0), "no interval"));
  EXPECT_TRUE(fails_with([] { static_cast<void>(truncated_svd(Matrix<double>(context(), 4, 6), 5)); },
                         ErrorKind::invalid_argument, {}, "has 4 singular values"));
  if (context().ranks() > 1)
    EXPECT_TRUE(refuses(Selection::lowest(context().rank() == 0 ? 1 : 2), "part of the spectrum"));
}

TYPED_TEST(PartOf, TheSingularValuesInAnyShape) {
  for (const auto& [m, n] : {std::pair{40, 37}, {70, 20}, {22, 35}, {9, 9}}) {
    const Dense a = random<TypeParam>(m, n);
    const std::vector<double> all = lapack_singular_values(a);
    for (const Index rank : {0, 1, 7}) {
      SCOPED_TRACE(testing::Message() << m << " x " << n << ", rank " << rank);
      const Svd<TypeParam> found = truncated_svd(a.on<TypeParam>(context()), rank);
      expect_values_from(0, rank, found.values, all);
      ASSERT_EQ(found.u.cols(), rank);
      if (rank == 0) continue;
      const Dense u = found.u;
      const Dense v = found.v;
      EXPECT_LT(scaled_residual<TypeParam>(a * v - times_diagonal(u, found.values), norm(Norm::one, a)),
                lapack_bound);
      EXPECT_LT(std::max(orthogonality<TypeParam>(u), orthogonality<TypeParam>(v)), lapack_bound);
    }
  }
}

}  // namespace
}  // namespace tessera::test

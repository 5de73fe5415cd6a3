// Eigenvalues, singular values, and the polar and bidiagonal forms.
#include <algorithm>

#include "tessera/tessera.hpp"
#include "tests/properties/case.hpp"
#include "tests/spectral/eigen_checks.hpp"
#include "tests/spectral/matrices.hpp"
#include "tests/spectral/reduction_checks.hpp"

namespace tessera::test {
namespace {

template <Scalar T>
void expect_orthonormal(const Dense& q) {
  EXPECT_LT(orthogonality<T>(q), lapack_bound);
}

template <class R>
void expect_singular_values_of(const Dense& a, const std::vector<R>& found) {
  const std::vector<double> expected = lapack_singular_values(a);
  ASSERT_EQ(found.size(), expected.size());
  EXPECT_TRUE(std::ranges::is_sorted(found, std::greater()));
  const double unit = static_cast<double>(std::max<Index>({a.rows(), a.cols(), 10})) * epsilon<R>;
  for (std::size_t k = 0; k < found.size(); ++k)
    ASSERT_NEAR(found[k], expected[k], 2 * unit * expected[0]) << k;
}

TEST(Property, EigDiagonalizes) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense a = c.mirrored(Op::adjoint);
    const std::vector<double> expected = lapack_eigenvalues(a);
    if (c.choice(1) && c.choice(2))
      return expect_eigenvalues(eigenvalues(c.half_tiled<T>(a), c.triangle()), expected);
    const Eigensystem<T> found = eig(c.half_tiled<T>(a), c.triangle());
    expect_eigenvalues(found.values, expected);
    expect_eigenvectors(a, found.values, found.vectors);
  });
}

TEST(Property, EigDiagonalizesAPencil) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense a = c.mirrored(Op::adjoint);
    const Dense b = positive_definite<T>(c.rows);
    const Eigensystem<T> found =
        eig(c.half_tiled<T>(a), c.operand<T>(triangle_of(b, c.triangle(), not_a_number)), c.triangle());
    const Dense v = found.vectors;
    const Dense misfit = a * v - b * times_diagonal(v, found.values);
    EXPECT_LT(scaled_residual<T>(misfit, norm(Norm::one, a) * norm(Norm::one, v)), lapack_bound);
    EXPECT_LT(scaled_residual<T>(adjoint_of(v) * b * v - identity(c.rows), 1), lapack_bound);
  });
}

TEST(Property, SvdDecomposesAnyMatrix) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense a = c.matrix(c.rows, c.cols);
    const auto vectors = [&](int bit) {
      return c.choice(bit) ? SingularVectors::full : SingularVectors::thin;
    };
    const Svd<T> found = svd(c.tiled<T>(a), vectors(0), vectors(1));
    const Index count = std::min(c.rows, c.cols);
    const Dense u = found.u;
    const Dense v = found.v;
    EXPECT_EQ(u.cols(), c.choice(0) ? c.rows : count);
    EXPECT_EQ(v.cols(), c.choice(1) ? c.cols : count);
    expect_singular_values_of(a, found.values);
    expect_orthonormal<T>(u);
    expect_orthonormal<T>(v);
    expect_product<T>(
        times_diagonal(leading(u, c.rows, count), found.values) * adjoint_of(leading(v, c.cols, count)), a);
  });
}

template <Scalar T>
void expect_polar_factors(const Case& c, const Dense& a) {
  const Polar<T> found = polar(c.tiled<T>(a));
  const Dense u = found.u;
  const Dense h = found.h;
  expect_orthonormal<T>(u);
  expect_product<T>(u * h, a);
  EXPECT_EQ(h, adjoint_of(h));
  for (const double value : lapack_eigenvalues(h))
    EXPECT_GE(value, -lapack_bound * epsilon<T> * norm(Norm::frobenius, a));
}

TEST(Property, PolarFactorsAreOrthonormalAndSemidefinite) {
  for_all([]<Scalar T>(const Case& c) {
    expect_polar_factors<T>(c, c.matrix(std::max(c.rows, c.cols), std::min(c.rows, c.cols)));
  });
}

// With so few entries, rounding errors often cancel exactly.
TEST(Property, SmallSingularMatricesHavePolarFactors) {
  for_all([]<Scalar T>(const Case& c) {
    const Index n = c.choice(0) && c.choice(1) ? 3 : 2;
    Dense a = c.scaled(random<T>(n, n, c.seed));
    for (Index i = 0; i < n; ++i) a(i, 0) = 0;
    expect_polar_factors<T>(c, a);
  });
}

TEST(Property, TheBidiagonalFormKeepsTheSingularValues) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense a = c.matrix(c.rows, c.cols);
    const Bidiagonal<T> found = bidiagonal(c.tiled<T>(a));
    const Dense q = found.thin_q();
    const Dense p = found.thin_p();
    expect_orthonormal<T>(q);
    expect_orthonormal<T>(p);
    expect_product<T>(q * square_b(found) * adjoint_of(p), a);
    expect_singular_values_of(a, singular_values(c.tiled<T>(a)));
  });
}

}  // namespace
}  // namespace tessera::test

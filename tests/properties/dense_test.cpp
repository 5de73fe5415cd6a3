// Products, and the triangular and QR factorizations.
#include <algorithm>
#include <functional>
#include <limits>

#include "tessera/tessera.hpp"
#include "tests/properties/case.hpp"
#include "tests/qr/checks.hpp"
#include "tests/spectral/eigen_checks.hpp"

namespace tessera::test {
namespace {

Op op_from(const Case& c, int bit) {
  if (!c.choice(bit)) return Op::none;
  return c.choice(bit + 1) ? Op::adjoint : Op::transpose;
}

Scaling scaling_from(const Case& c) { return c.choice(5) ? Scaling::equilibrate : Scaling::none; }

template <Scalar T>
Dense solvable(const Case& c) {
  const Dense a = c.matrix(c.rows, c.rows);
  if (is_well_posed<T>(a)) return a;
  return c.scaled(c.entries(c.rows, c.rows) + 2 * static_cast<double>(c.rows + 1) * identity(c.rows));
}

// `op` is one Op, or none for factors whose solve takes none.
template <Scalar T, class Factors, class... Options>
void expect_solution_and_determinant(const Case& c, const Dense& a, const Factors& factors, Options... op) {
  const Dense b = c.rhs(a.rows());
  Matrix<T> x = c.operand<T>(b);
  factors.solve(x, op...);
  const Dense applied = with_op(Op{op...}, a);
  EXPECT_LT(solve_residual<T>(applied, x, b), lapack_bound);
  expect_determinant_of(a, factors.log_det());
}

TEST(Property, ProductsAgreeWithBlas) {
  for_all([]<Scalar T>(const Case& c) {
    const Op op_a = op_from(c, 0);
    const Op op_b = op_from(c, 2);
    const Dense a = c.matrix(c.rows, c.cols);
    const Dense b = random<T>(c.cols, c.right_hand_sides, c.seed);
    const Dense start = c.rhs(c.rows);
    const Real<T> beta = c.choice(4) ? 0.5 : 0;
    Matrix<T> sum = start.on<T>(c.context(), c.choice(5) ? c.tile : c.other_tile);
    multiply(-2, op_a, c.tiled<T>(with_op(op_a, a)), op_b, c.operand<T>(with_op(op_b, b)), beta, sum);
    const double size = norm(Norm::one, a) * norm(Norm::one, b) + norm(Norm::one, start);
    EXPECT_LT(scaled_residual<T>(beta * start - 2 * a * b - sum, size), lapack_bound);
  });
}

TEST(Property, CholeskyFactorsAndSolves) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense g = c.entries(c.rows, c.cols);
    const Dense a = c.scaled(g * adjoint_of(g) + identity(c.rows));
    const Cholesky<T> factors = cholesky(c.half_tiled<T>(a), c.triangle(), scaling_from(c));
    if (scaling_from(c) == Scaling::none) expect_product<T>(Dense(factors.lower()) * factors.upper(), a);
    expect_solution_and_determinant<T>(c, a, factors);
  });
}

TEST(Property, CholeskyNamesTheFirstMinorThatFails) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense g = c.entries(c.rows + 1, c.cols);
    Dense a = c.scaled(g * adjoint_of(g) + identity(g.rows()));
    const Index first = c.seed % a.rows();
    for (Index k = first; k < a.rows(); k += 3) a(k, k) = -c.scale();
    EXPECT_TRUE(fails_with([&] { (void)cholesky(c.half_tiled<T>(a), c.triangle(), scaling_from(c)); },
                           ErrorKind::not_positive_definite, first + 1));
  });
}

TEST(Property, LuFactorsAnyMatrix) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense a = c.matrix(c.rows, c.cols);
    const Lu<T> factors = lu(c.tiled<T>(a));
    const Dense l = factors.lower();
    expect_product<T>(l * factors.upper(), rows_permuted(a, factors.permutation()));
    // A complex pivot is chosen by |re| + |im|.
    const double of_partial_pivoting = (is_complex<T> ? std::sqrt(2) : 1) + 4 * epsilon<T>;
    EXPECT_LE(norm(Norm::max, l), c.grid.rows > 1 ? 8 : of_partial_pivoting);
  });
}

TEST(Property, LuAndQrSolveSquareSystems) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense a = solvable<T>(c);
    expect_solution_and_determinant<T>(c, a, lu(c.tiled<T>(a), scaling_from(c)), op_from(c, 0));
    expect_solution_and_determinant<T>(c, a, qr(c.tiled<T>(a), scaling_from(c)),
                                       c.choice(0) ? Op::adjoint : Op::none);
  });
}

TEST(Property, TheMixedSolveIsAsAccurateAsAnLu) {
  for_all([]<Scalar T>(const Case& c) {
    using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;
    const Dense a = solvable<Wide>(c);
    const Dense b = c.rhs(c.rows);
    Matrix<Wide> x = c.operand<Wide>(b);
    solve_mixed(c.tiled<Wide>(a), x);
    EXPECT_LT(solve_residual<Wide>(a, x, b), lapack_bound);
  });
}

TEST(Property, QrFactorsAnyMatrix) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense a = c.matrix(c.rows, c.cols);
    const Qr<T> factors = qr(c.tiled<T>(a));
    expect_qr<T>(a, factors.thin_q(), factors.r());

    const Dense b = c.rhs(c.rows);
    const Op op = c.choice(0) ? Op::adjoint : Op::none;
    const Dense expected = with_op(op, factors.full_q()) * b;
    const bool from_the_right = c.choice(1);
    Matrix<T> product = c.operand<T>(from_the_right ? adjoint_of(b) : b);
    if (from_the_right) {
      factors.apply_q(Side::right, op == Op::none ? Op::adjoint : Op::none, product);
    } else {
      factors.apply_q(Side::left, op, product);
    }
    expect_product<T>(from_the_right ? adjoint_of(product) : product, expected);
  });
}

TEST(Property, LeastSquaresAgreesWithLapackOrFindsTheRankDeficient) {
  for_all([]<Scalar T>(const Case& c) {
    const Dense a = c.matrix(c.rows, c.cols);
    const Dense b = c.rhs(c.rows);
    const auto fit = [&] { return Dense(least_squares(c.tiled<T>(a), c.operand<T>(b))); };
    if (c.pattern == Pattern::low_rank && std::min(c.rows, c.cols) > 4) {
      EXPECT_TRUE(fails_with([&] { fit(); }, ErrorKind::singular, c.seed % 4 + 1));
    }
    if (!is_well_posed<T>(a)) return;
    const bool tall = c.rows >= c.cols;
    const Dense x = fit();
    if (std::min({c.rows, c.cols, b.cols()}) == 0) {
      EXPECT_EQ(x, Dense(c.cols, b.cols()));
      return;
    }
    const LapackQr reference = LapackQr::of(1 / c.scale() * (tall ? a : adjoint_of(a)));
    const Dense pseudoinverse = inverse(reference.r()) * adjoint_of(reference.thin_q());
    const Dense unscaled = 1 / c.scale() * b;
    const Dense expected = (tall ? pseudoinverse : adjoint_of(pseudoinverse)) * unscaled;
    const double sensitivity =
        condition_of(a) * norm(Norm::frobenius, pseudoinverse) * norm(Norm::one, unscaled);
    EXPECT_LT(scaled_residual<T>(x - expected, sensitivity), lapack_bound);
  });
}

TEST(Property, LdlFactorsAnyMatrixAndCountsItsEigenvalues) {
  for_all([]<Scalar T>(const Case& c) {
    const Op mirror = c.choice(1) ? Op::transpose : Op::adjoint;
    Dense a = c.mirrored(mirror);
    for (Index k = 0; c.choice(2) && k < c.rows; ++k) a(k, k) = 0;
    const LdlOptions options{.triangle = c.triangle(),
                             .symmetry = c.choice(1) ? Symmetry::symmetric : Symmetry::hermitian,
                             .scaling = scaling_from(c)};
    const Ldl<T> factors = ldl(c.half_tiled<T>(a), options);
    if (options.scaling == Scaling::none) {
      const Dense l = factors.lower();
      const std::vector<Index> p = factors.permutation();
      expect_product<T>(l * factors.block_diagonal() * with_op(mirror, l),
                        Dense(c.rows, c.rows, [&](Index i, Index j) { return a(p.at(i), p.at(j)); }));
    }
    if (!is_well_posed<T>(a)) return;
    expect_solution_and_determinant<T>(c, a, factors);
    if (is_complex<T> && c.choice(1)) return;
    const Index positive = std::ranges::count_if(lapack_eigenvalues(a), [](double w) { return w > 0; });
    EXPECT_EQ(factors.inertia(), (Inertia{positive, c.rows - positive, 0}));
  });
}

TEST(Property, EveryCallNamesAnEntryThatIsNotFinite) {
  for_all([]<Scalar T>(const Case& c) {
    constexpr double infinite = std::numeric_limits<double>::infinity();
    const Index n = c.rows + 1;
    const Index row = c.seed % n;
    const Index col = c.cols % (row + 1);
    const Dense good = positive_definite<T>(n);
    Dense bad = good;
    const double value = c.choice(1) ? -infinite : not_a_number;
    bad(row, col) = is_complex<T> && c.choice(2) && row != col ? Dense::Value(1, value) : value;

    const auto a = [&] { return c.tiled<T>(bad); };
    const auto fine = [&] { return c.operand<T>(good); };
    Matrix<T> b = a();
    const std::vector<std::function<void()>> calls{
        [&] { (void)cholesky(a(), Triangle::lower, scaling_from(c)); },
        [&] { (void)lu(a(), scaling_from(c)); },
        [&] { (void)qr(a(), scaling_from(c)); },
        [&] { (void)ldl(a(), {.scaling = scaling_from(c)}); },
        [&] { (void)ldl(a(), {.pivoting = Pivoting::none}); },
        [&] { (void)least_squares(a(), fine()); },
        [&] { (void)least_squares(fine(), b); },
        [&] { (void)eig(a()); },
        [&] { (void)eigenvalues(fine(), a()); },
        [&] { (void)svd(a()); },
        [&] { (void)singular_values(a()); },
        [&] { (void)polar(a()); },
        [&] { (void)bidiagonal(a()); },
        [&] { cholesky(fine()).solve(b); },
        [&] { lu(fine()).solve(b); },
        [&] { qr(fine()).solve(b); },
        [&] { ldl(fine()).solve(b); }};
    for (std::size_t k = c.seed % 4; k < calls.size(); k += 4)
      EXPECT_TRUE(fails_with(calls[k], ErrorKind::invalid_input, row + 1)) << "call " << k;
  });
}

}  // namespace
}  // namespace tessera::test

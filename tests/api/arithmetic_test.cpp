#include "tessera/arithmetic.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

constexpr std::array all_ops{Op::none, Op::transpose, Op::adjoint};

template <class T>
class Arithmetic : public testing::Test {};
TYPED_TEST_SUITE(Arithmetic, Scalars);

template <Scalar T>
Dense::Value some_factor() {
  return Dense::as<T>({0.5, -2});
}

TYPED_TEST(Arithmetic, AddsAcrossTilings) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense a = random<T>(35, 20, 1);
    const Dense b = random<T>(35, 20, 2);
    for (const Op op : all_ops) {
      Matrix<T> sum = b.on<T>(context, 11);
      add(Dense::as<T>(some_factor<T>()), op, with_op(op, a).on<T>(context), 3, sum);
      EXPECT_EQ(Dense(sum), some_factor<T>() * a + 3.0 * b);
    }
  });
}

TYPED_TEST(Arithmetic, MultipliesWithEveryOp) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense a = random<T>(35, 18, 1);
    const Dense b = random<T>(18, 33, 2);
    const Dense c = random<T>(35, 33, 3);
    const Dense expected = some_factor<T>() * (a * b) + 2.0 * c;
    for (const Op op_a : all_ops) {
      for (const Op op_b : all_ops) {
        Matrix<T> product = c.on<T>(context, op_a == op_b ? 20 : tile);
        multiply(Dense::as<T>(some_factor<T>()), op_a, with_op(op_a, a).on<T>(context), op_b,
                 with_op(op_b, b).on<T>(context, op_a == Op::none ? 13 : tile), 2, product);
        EXPECT_LT(scaled_residual<T>(product - expected, norm(Norm::one, expected)), lapack_bound);
      }
    }
  });
}

TEST(Arithmetic, IgnoresAnOutputWhoseFactorIsZero) {
  Matrix<double> c = (not_a_number * random<double>(20, 20)).on<double>(context());
  multiply(1, Op::none, Matrix<double>(context(), 20, 0), Op::none, Matrix<double>(context(), 0, 20), 0, c);
  EXPECT_EQ(Dense(c), Dense(20, 20));
}

// On a GPU, these tiles are still in host memory when they are scaled in place.
TEST(Arithmetic, ScalesAnOutputThatWasBuiltFromEntries) {
  Matrix<double> c(context(), 20, 20);
  c.add(std::vector<Entry<double>>{{3, 17, 5}});
  multiply(1, Op::none, Matrix<double>(context(), 20, 1), Op::none, Matrix<double>(context(), 1, 20), 2, c);
  EXPECT_EQ(Dense(c), Dense(20, 20, [](Index i, Index j) { return i == 3 && j == 17 ? 10 : 0; }));
}

TYPED_TEST(Arithmetic, UpdatesOneHermitianTriangle) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense a = random<T>(37, 20);
    const Dense c = positive_definite<T>(37);
    const Dense sum = -2.0 * (a * with_op(Op::adjoint, a)) + 0.5 * c;
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      for (const Op op : {Op::none, Op::adjoint}) {
        Matrix<T> result = triangle_of(c, triangle, 7).on<T>(context);
        hermitian_update<T>(-2, op, with_op(op, a).on<T>(context), 0.5, triangle, result);
        EXPECT_LT(scaled_residual<T>(result - triangle_of(sum, triangle, 7), norm(Norm::one, sum)),
                  lapack_bound);
      }
    }
  });
}

template <Scalar T>
void check_triangular_solve(const Context& context, Index n, Index tile_size, Triangle triangle,
                            Diagonal diagonal, Op op) {
  Dense a = 0.0625 * random<T>(n, n) + identity(n);
  Dense stored = triangle_of(a, triangle, not_a_number);
  for (Index i = 0; diagonal == Diagonal::unit && i < n; ++i) {
    a(i, i) = 1;
    stored(i, i) = not_a_number;
  }
  const Matrix<T> matrix = stored.on<T>(context, tile_size);
  const Dense system = with_op(op, triangle_of(a, triangle));

  const Dense b = random<T>(n, 19, 2);
  Matrix<T> x = b.on<T>(context);
  solve_triangular(Side::left, triangle, diagonal, op, matrix, x);
  EXPECT_LT(solve_residual<T>(system, x, b), lapack_bound);

  x = with_op(Op::transpose, b).on<T>(context);
  solve_triangular(Side::right, triangle, diagonal, op, matrix, x);
  EXPECT_LT(solve_residual<T>(with_op(Op::transpose, system), with_op(Op::transpose, x), b), lapack_bound);
}

TYPED_TEST(Arithmetic, SolvesEveryKindOfTriangularSystem) {
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    for (const Op op : all_ops) {
      on_every_grid([&](const Context& context) {
        check_triangular_solve<TypeParam>(context, 37, tile, triangle, Diagonal::stored, op);
      });
      // A tile that the codelet halves.
      check_triangular_solve<TypeParam>(context(), 270, 270, triangle, Diagonal::unit, op);
    }
  }
}

TEST(Arithmetic, NamesAZeroOnATriangularDiagonal) {
  Dense a = identity(40);
  a(33, 33) = 0;
  Matrix<double> b = random<double>(40, 2).on<double>(context());
  const auto solve = [&] {
    solve_triangular(Side::left, Triangle::upper, Diagonal::stored, Op::none, a.on<double>(context()), b);
  };
  EXPECT_TRUE(fails_with(solve, ErrorKind::singular, 34));
}

TYPED_TEST(Arithmetic, NormsMatchLapackOverTheWholeRange) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  on_every_grid([](const Context& context) {
    for (const int exponent : {0, Limits::max_exponent - 10, Limits::min_exponent + 12}) {
      const Dense a = std::ldexp(1.0, exponent) * random<T>(70, 37);
      const Matrix<T> matrix = a.on<T>(context);
      for (const Norm kind : {Norm::max, Norm::one, Norm::infinity, Norm::frobenius}) {
        EXPECT_NEAR(tessera::norm(kind, matrix) / norm(kind, a), 1, 1e-13);
      }
    }
    EXPECT_EQ(tessera::norm(Norm::frobenius, Matrix<T>(context, 0, 5)), 0);
  });
}

TYPED_TEST(Arithmetic, SymmetrizesAndFindsAsymmetry) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense a = positive_definite<T>(37);
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      Matrix<T> matrix = triangle_of(a, triangle, not_a_number).on<T>(context);
      symmetrize(matrix, triangle);
      EXPECT_EQ(Dense(matrix), a);
      EXPECT_EQ(find_asymmetry(matrix), std::nullopt);
      EXPECT_EQ(find_asymmetry(matrix, Symmetry::symmetric).has_value(), is_complex<T>);
    }
    Dense nearly = a;
    nearly(0, 0) = 1e20;  // a large entry elsewhere hides nothing
    nearly(30, 2) *= 1 + 8 * epsilon<T>;
    nearly(5, 35) += 0.125;
    nearly(20, 19) += 0.125;
    EXPECT_EQ(find_asymmetry(nearly.on<T>(context)), (Position{35, 5}));
  });
}

TEST(Arithmetic, RefusesOperandsThatDoNotFit) {
  Matrix<double> a(context(), 4, 5);
  Matrix<double> c(context(), 4, 4);
  EXPECT_TRUE(fails_with([&] { multiply(1, Op::none, a, Op::none, a, 0, c); }, ErrorKind::invalid_argument,
                         {}, "op(B) is 4 x 5"));
  EXPECT_TRUE(fails_with([&] { multiply(1, Op::none, c, Op::none, c, 0, c); }, ErrorKind::invalid_argument,
                         {}, "also an input"));
  const Matrix<double> foreign(Context(MPI_COMM_WORLD, {.device = device()}), 4, 4);
  EXPECT_TRUE(fails_with([&] { add(1, Op::none, foreign, 0, c); }, ErrorKind::invalid_argument, {},
                         "different contexts"));
}

}  // namespace
}  // namespace tessera::test

// The small operations: diagonals, sums, norms of lines, scaling, blocks and visits.
#include <gmock/gmock.h>

#include <cmath>

#include "tessera/arithmetic.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

template <class T>
class SmallOperations : public testing::Test {};
TYPED_TEST_SUITE(SmallOperations, Scalars);

template <Scalar T>
std::vector<T> diagonal_of(const Dense& a) {
  std::vector<T> values(std::min(a.rows(), a.cols()));
  for (Index k = 0; T & value : values) value = Dense::as<T>(a(k, k)), ++k;
  return values;
}

template <Scalar T>
Dense as_diagonal(const std::vector<T>& values, Index rows, Index cols) {
  return {rows, cols, [&](Index i, Index j) { return i == j ? values[i] : T{0}; }};
}

Dense::Value trace_of(const Dense& a) {
  Dense::Value sum = 0;
  for (Index k = 0; k < a.rows(); ++k) sum += a(k, k);
  return sum;
}

TYPED_TEST(SmallOperations, GetAndShiftTheDiagonal) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const auto& [m, n] : {std::pair<Index, Index>{0, 3}, {37, 37}, {50, 21}, {21, 50}}) {
      const Dense values = random<T>(m, n);
      const std::vector<T> terms = diagonal_of<T>(random<T>(m, n, 2));
      Matrix<T> a = values.on<T>(context);
      EXPECT_EQ(a.diagonal(), diagonal_of<T>(values));
      a.add_to_diagonal(terms);
      a.add_to_diagonal(2);
      EXPECT_EQ(Dense(a),
                values + as_diagonal(terms, m, n) + as_diagonal(std::vector<T>(terms.size(), 2), m, n));
    }
    Matrix<T> blank(context, 40, 40);
    blank.add_to_diagonal(1);
    EXPECT_EQ(Dense(blank), identity(40));
    EXPECT_EQ(trace(blank), T{40});
  });
}

TYPED_TEST(SmallOperations, DotIsTheTraceOfAProduct) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense b = random<T>(45, 22, 2);
    for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
      const Dense a = op == Op::none ? random<T>(22, 45) : random<T>(45, 22);
      for (const Index other_tile : {tile, Index{7}})
        EXPECT_EQ(dot(a.on<T>(context), b.on<T>(context, other_tile), op),
                  Dense::as<T>(trace_of(with_op(op, a) * b)));
    }
    const Matrix<T> same = b.on<T>(context);
    EXPECT_EQ(dot(same, same), Dense::as<T>(trace_of(with_op(Op::adjoint, b) * b)));
    EXPECT_EQ(dot(same, Matrix<T>(context, 45, 22)), T{0});
  });
}

TYPED_TEST(SmallOperations, LinesHaveTheirNormsAcrossTheRange) {
  using T = TypeParam;
  const double extreme = std::exp2(std::numeric_limits<Real<T>>::max_exponent - 20);
  const std::vector<double> scales{1, extreme, 1 / extreme, 0};
  const Dense plain = random<T>(41, 19);
  const Dense values(41, 19, [&](Index i, Index j) { return plain(i, j) * scales[j % 4]; });
  on_every_grid([&](const Context& context) {
    for (const Norm kind : {Norm::frobenius, Norm::one, Norm::max, Norm::infinity}) {
      const std::vector<double> columns = column_norms(kind, values.on<T>(context));
      const std::vector<double> rows = row_norms(kind, with_op(Op::transpose, values).on<T>(context));
      for (Index j = 0; j < values.cols(); ++j) {
        const double expected =
            scales[j % 4] * norm(kind, Dense(41, 1, [&](Index i, Index) { return plain(i, j); }));
        EXPECT_NEAR(columns.at(j), expected, 1e-14 * expected);
        EXPECT_NEAR(rows.at(j), expected, 1e-14 * expected);
      }
    }
  });
}

TYPED_TEST(SmallOperations, ScaleRowsAndColumns) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense values = random<T>(35, 50);
    const std::vector<T> left = diagonal_of<T>(random<T>(35, 35, 2));
    const std::vector<T> right = diagonal_of<T>(random<T>(50, 50, 3));
    Matrix<T> a = values.on<T>(context);
    scale_rows(left, a);
    scale_columns(right, a);
    EXPECT_LT(norm(Norm::max, Dense(a) - as_diagonal(left, 35, 35) * values * as_diagonal(right, 50, 50)),
              8 * epsilon<T>);
  });
}

template <Scalar T>
void check_triangular_product(const Context& context, Side side, Triangle triangle, Diagonal diagonal, Op op,
                              Index others) {
  const Index n = 41;
  Dense stored = triangle_of(random<T>(n, n), triangle, not_a_number);
  Dense meant = triangle_of(stored, triangle);
  for (Index k = 0; k < n && diagonal == Diagonal::unit; ++k) stored(k, k) = not_a_number, meant(k, k) = 1;
  const Dense b = side == Side::left ? random<T>(n, others, 2) : random<T>(others, n, 2);
  Matrix<T> x = b.on<T>(context, others > 1 ? 9 : 0);
  multiply_triangular(side, triangle, diagonal, op, stored.on<T>(context), x);
  const Dense expected = side == Side::left ? with_op(op, meant) * b : b * with_op(op, meant);
  EXPECT_LT(norm(Norm::max, Dense(x) - expected), 2 * n * epsilon<T>);
}

TYPED_TEST(SmallOperations, MultiplyByATriangle) {
  on_every_grid([](const Context& context) {
    for (int variant = 0; variant < 48; ++variant) {
      SCOPED_TRACE(variant);
      check_triangular_product<TypeParam>(
          context, static_cast<Side>(variant % 2), static_cast<Triangle>(variant / 2 % 2),
          static_cast<Diagonal>(variant / 4 % 2), static_cast<Op>(variant / 8 % 3), variant < 24 ? 1 : 35);
    }
  });
}

TYPED_TEST(SmallOperations, WriteABlock) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense around = random<T>(60, 50);
    const Dense inside = random<T>(33, 20, 2);
    Matrix<T> a = around.on<T>(context);
    a.set_block({5, 30}, inside.on<T>(context, 11));
    a.set_block({40, 3}, Matrix<T>(context, 20, 2));
    EXPECT_EQ(Dense(a), Dense(60, 50, [&](Index i, Index j) {
                if (i >= 40 && j >= 3 && j < 5) return Dense::Value(0);
                return i >= 5 && i < 38 && j >= 30 ? inside(i - 5, j - 30) : around(i, j);
              }));
  });
}

TYPED_TEST(SmallOperations, VisitAndUpdateEachTileOnce) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const Threads threads : {Threads::caller, Threads::workers}) {
      const Dense values = random<T>(150, 70);
      Matrix<T> a = values.on<T>(context);
      a.update_tiles(
          [](Position /*corner*/, HostArray<T> each) {
            for (Index k = 0; k < each.rows * each.cols; ++k) each(k % each.rows, k / each.rows) *= 2;
          },
          threads);
      Dense seen(150, 70);
      context.reset_statistics();
      std::as_const(a).visit_tiles(
          [&](Position corner, HostArray<const T> each) {
            for (Index k = 0; k < each.rows * each.cols; ++k)
              seen(corner.row + k % each.rows, corner.col + k / each.rows) +=
                  Dense::Value(each(k % each.rows, k / each.rows));
          },
          threads);
      EXPECT_EQ(context.statistics().bytes_sent, 0);
      MPI_Allreduce(MPI_IN_PLACE, seen.data(), 2 * 150 * 70, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
      EXPECT_EQ(seen, 2 * values);
    }
  });
}

TEST(Zeros, OutlastAFailedCall) {
  (void)random<double>(150, 70).on<double>(context());  // leaves its entries in the memory that is used next
  const Matrix<double> zeros(context(), 150, 70);
  const auto refuse = [](Position, HostArray<const double>) { throw std::runtime_error("no"); };
  EXPECT_TRUE(fails_with([&] { zeros.visit_tiles(refuse); }, ErrorKind::callback));
  EXPECT_THAT(zeros.gather(), testing::Each(0));
}

TEST(Blocks, TravelWithoutTheRestOfTheirTiles) {
  const Dense values = random<double>(256, 256);
  const Matrix<double> a = values.on<double>(context(), 128);
  context().reset_statistics();
  std::vector<double> got(16);
  a.get({126, 126}, column_major(got.data(), 4, 4));
  const Matrix<double> block = a.block({126, 126}, 4, 4);
  const Statistics counts = context().statistics();
  EXPECT_LE(counts.bytes_sent, 16 * 8);
  EXPECT_LE(counts.bytes_from_gpus, 16 * 8);
  EXPECT_EQ(got, block.gather());
  EXPECT_EQ(got[15], values(129, 129).real());
}

TEST(SmallOperation, RefusesBadInputAndChangesNothing) {
  Dense values = random<double>(20, 20);
  Matrix<double> a = values.on<double>(context());
  const Matrix<double> wide(context(), 20, 21);
  const std::vector<double> ones(21, 1);
  std::vector<double> broken(20, 1);
  broken[4] = not_a_number;
  constexpr ErrorKind refused = ErrorKind::invalid_argument;
  EXPECT_TRUE(fails_with([&] { a.add_to_diagonal(ones); }, refused, {}, "21 entries, but must have 20"));
  EXPECT_TRUE(fails_with([&] { a.add_to_diagonal(broken); }, ErrorKind::invalid_input, 5));
  EXPECT_TRUE(fails_with([&] { scale_rows(ones, a); }, refused));
  EXPECT_TRUE(fails_with([&] { scale_columns(broken, a); }, ErrorKind::invalid_input, 5));
  EXPECT_TRUE(fails_with([&] { a.set_block({}, wide); }, refused, {}, "does not lie in"));
  EXPECT_TRUE(fails_with([&] { a.set_block({}, a); }, refused));
  EXPECT_TRUE(fails_with([&] { return trace(wide); }, refused, {}, "square"));
  EXPECT_TRUE(fails_with([&] { return dot(a, wide); }, refused));
  if (context().ranks() > 1) EXPECT_TRUE(fails_with([&] { a.add_to_diagonal(context().rank()); }, refused));
  if (device() == Device::cpu)
    EXPECT_TRUE(fails_with([&] { a.fill_tiles_on_gpu([](auto, auto) {}); }, refused, {}, "context on GPUs"));
  EXPECT_EQ(Dense(a), values);

  const Matrix<double> huge = (1e308 * identity(20)).on<double>(context());
  EXPECT_TRUE(fails_with([&] { return trace(huge); }, ErrorKind::overflow));
  EXPECT_TRUE(fails_with([&] { return dot(huge, huge); }, ErrorKind::overflow));
  values(17, 17) = not_a_number;
  const Matrix<double> spoiled = values.on<double>(context());
  EXPECT_TRUE(fails_with([&] { return dot(a, spoiled); }, ErrorKind::invalid_input, 18, "B has a NaN"));
  EXPECT_TRUE(fails_with([&] { return trace(spoiled); }, ErrorKind::invalid_input, 18));
  EXPECT_TRUE(fails_with([&] { return row_norms(Norm::max, spoiled); }, ErrorKind::invalid_input, 18));
}

}  // namespace
}  // namespace tessera::test

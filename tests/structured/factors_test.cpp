// A kept elimination, against LAPACK on the dense matrix.
#include "tests/structured/block_matrices.hpp"

namespace tessera::test {
namespace {

template <class T>
class KeptFactors : public testing::Test {};
TYPED_TEST_SUITE(KeptFactors, Scalars);

Dense::Value trace_of(const Dense& a) {
  Dense::Value sum = 0;
  for (Index i = 0; i < a.rows(); ++i) sum += a(i, i);
  return sum;
}

template <Scalar T>
void expect_like_dense(const StructuredFactors<T>& factors, const Dense& a, const Structured<T>& s,
                       double bound) {
  const Index n = a.rows();
  const Dense exact = inverse(a);
  EXPECT_LE(distance<T>(factors.log_det(), log_det(a)), factors.log_det().error_estimate + bound);
  for (const unsigned seed : {1U, 2U}) {
    const Dense b = random<T>(n, seed, seed);
    Matrix<T> x = b.on<T>(s.context());
    factors.solve(x);
    EXPECT_LT(relative_error(x, exact * b), bound);
  }
  const std::vector<T> diagonal = factors.inverse_diagonal();
  EXPECT_LT(relative_error(Dense(n, 1, [&](Index i, Index) { return diagonal.at(i); }),
                           Dense(n, 1, [&](Index i, Index) { return exact(i, i); })),
            bound);
  const Dense product = exact * Dense(s.dense());
  EXPECT_LT(std::abs(Dense::Value(factors.trace_of_solution(s)) - trace_of(product)),
            bound * n * norm(Norm::max, product));
}

TYPED_TEST(KeptFactors, ServeEveryUseByEveryMethod) {
  using T = TypeParam;
  for (const auto& [blocks, m] : {std::pair<Index, Index>{70, 1}, {15, 3}, {7, 10}}) {
    for (const bool hermitian : {false, true}) {
      const BlockMatrix<T> a(context(), blocks, m, fading<T>(blocks, m, 10, hermitian));
      const BlockMatrix<T> s(context(), blocks, m, fading<T>(blocks, m, 1, false, 7));
      for (const Method method : {Method::automatic, Method::fft, Method::pivoted, Method::lu}) {
        SCOPED_TRACE(testing::Message()
                     << name(method) << ", blocks of " << m << (hermitian ? ", Hermitian" : ""));
        expect_like_dense(factorize(a.structured, {.method = method}), a.dense, s.structured,
                          300 * epsilon<T>);
      }
    }
  }
}

// L is the one lower triangular matrix with a positive diagonal and L Lᴴ = A.
TYPED_TEST(KeptFactors, ApplyCholeskysFactorAndItsInverse) {
  using T = TypeParam;
  for (const auto& [blocks, m] : {std::pair<Index, Index>{37, 1}, {13, 3}, {5, 10}}) {
    const Index n = blocks * m;
    const BlockEntry entry = fading<T>(blocks, m, 2.5 * std::sqrt(m) + 2, true);
    const BlockMatrix<T> a(context(), blocks, m, [&](Index lag, Index i, Index j) {
      return entry(lag, i, j) * std::exp2(3 * (i % 3 + j % 3) + 11);
    });
    for (const Method method : {Method::schur, Method::fft}) {
      SCOPED_TRACE(testing::Message() << name(method) << ", blocks of " << m);
      const StructuredFactors<T> factors(a.structured, {.method = method});
      Matrix<T> x = identity(n).on<T>(context());
      factors.multiply_by_lower(x);
      const Dense l = x;
      EXPECT_LT(relative_error(triangle_of(l, Triangle::lower), l), 50 * epsilon<T>);
      EXPECT_LT(relative_error(l * with_op(Op::adjoint, l), a.dense), 100 * epsilon<T>);
      for (Index i = 0; i < n; ++i) EXPECT_NEAR(std::arg(l(i, i)), 0, 100 * epsilon<T>);

      const Dense z = random<T>(n, 3);
      x = (l * z).on<T>(context());
      factors.solve_with_lower(x);
      EXPECT_LT(relative_error(x, z), 500 * epsilon<T>);
    }
  }
}

TEST(KeptFactor, TakesOtherKindsOfMatrix) {
  const std::vector<double> f{2, -3, 1, 0.5};
  const std::vector<double> g{1, 0.25, -2, 1};
  const std::vector<double> column{0, 1, 2, 1, -1, 3};
  const std::vector<double> last_row{3, 0.5, 1, 0, 2, 1};
  const std::vector kinds{sylvester<double>(context(), f, g),
                          hankel<double>(context(), column, last_row),
                          hankel<double>(context(), last_row, std::vector<double>{1, 2, 0, 3, 1, 4}),
                          toeplitz<double>(context(), column),
                          toeplitz<double>(context(), last_row),
                          from_generators<double>(context(), column_major(last_row.data(), 6, 1),
                                                  column_major(last_row.data(), 6, 1))};
  for (const Structured<double>& a : kinds) {
    const auto factors = factorize(a);
    for (const Structured<double>& s : kinds) expect_like_dense(factors, a.dense(), s, 1e-11);
  }
}

TEST(KeptFactor, UndoesTheUnitsOfItsChannels) {
  const auto in_units = [](const BlockEntry& entry) {
    return [=](Index lag, Index i, Index j) { return entry(lag, i, j) * std::exp2(20 * i - 15 * j); };
  };
  const BlockMatrix<double> plain(context(), 20, 2, fading<double>(20, 2, 6, false));
  const BlockMatrix<double> a(context(), 20, 2, in_units(fading<double>(20, 2, 6, false)));
  const auto factors = factorize(a.structured);
  EXPECT_NEAR(factors.trace_of_solution(a.structured), 40, 1e-12);
  const Dense exact = inverse(plain.dense);
  for (Index i = 0; const double entry : factors.inverse_diagonal()) {
    EXPECT_NEAR(entry * std::exp2(5 * (i % 2)), exact(i, i).real(), 1e-14);
    ++i;
  }
}

TEST(KeptFactor, SolvesWithoutEliminatingAgain) {
  const BlockMatrix<double> a(context(), 200, 1, fading<double>(200, 1, 10, true));
  const auto factors = factorize(a.structured);
  Matrix<double> x = random<double>(200, 1).on<double>(context());
  context().start_trace();
  factors.solve(x);
  static_cast<void>(factors.trace_of_solution(a.structured));
  for (const TraceEvent& event : context().finish_trace())
    EXPECT_FALSE(event.name.starts_with("schur")) << event.name;
}

TEST(KeptFactor, RefusesWhatItsMatrixCannotDo) {
  const auto of = [](const std::vector<double>& column, const std::vector<double>& row) {
    return factorize(toeplitz<double>(context(), column, row));
  };
  const Dense b = random<double>(3, 1);
  Matrix<double> x = b.on<double>(context());
  const auto singular = of({1, 1, 1}, {1, 1, 1});
  EXPECT_TRUE(singular.log_det().singular);
  EXPECT_TRUE(fails_with([&] { singular.solve(x); }, ErrorKind::singular));
  EXPECT_TRUE(fails_with([&] { static_cast<void>(singular.inverse_diagonal()); }, ErrorKind::singular));
  EXPECT_TRUE(fails_with([&] { singular.solve_with_lower(x); }, ErrorKind::not_positive_definite, 2));
  EXPECT_TRUE(fails_with([&] { of({1, 2, 0}, {1, 2, 0}).multiply_by_lower(x); },
                         ErrorKind::not_positive_definite, 2));
  EXPECT_TRUE(fails_with([&] { of({3, 1, 0}, {3, 0, 0}).multiply_by_lower(x); }, ErrorKind::invalid_argument,
                         {}, "Hermitian"));
  EXPECT_TRUE(fails_with([&] { static_cast<void>(singular.trace_of_solution(of({1}, {1}).matrix())); },
                         ErrorKind::invalid_argument, {}, "3 x 3"));
  EXPECT_EQ(Dense(x), b);
  EXPECT_EQ(of({}, {}).log_det().log_abs, 0);
  EXPECT_TRUE(of({}, {}).inverse_diagonal().empty());
}

}  // namespace
}  // namespace tessera::test

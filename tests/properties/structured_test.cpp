// Structured matrices of every kind, against dense copies that are built from their definitions.
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "tessera/tessera.hpp"
#include "tests/properties/case.hpp"
#include "tests/reference/matrices.hpp"

namespace tessera::test {
namespace {

enum class Kind : std::uint8_t { toeplitz, hankel, block_toeplitz, sylvester, generators };

// The two arrays that define a matrix, and its entries.
struct Definition {
  Kind kind;
  Dense first;
  Dense second;
  Dense expanded;
};

// `rows` × m, with `weight` added to the diagonal that starts in `heavy_row`.
Dense block_column(const Case& c, Index rows, Index m, unsigned variant, double weight, Index heavy_row = 0) {
  Dense values = with_op(Op::transpose, c.entries(m, rows, variant));
  for (Index k = 0; k < m; ++k) values(heavy_row + k, k) += weight;
  return c.scaled(values);
}

Definition define_sylvester(const Case& c, double weight) {
  const Index degree_f = c.rows / 2;
  const Index degree_g = c.cols / 2;
  const Dense f = block_column(c, degree_f + 1, 1, 0, weight);
  const Dense g = block_column(c, degree_g + 1, 1, 1, weight, degree_g);
  const Dense a(degree_f + degree_g, degree_f + degree_g, [&](Index i, Index j) {
    const Dense& polynomial = i < degree_g ? f : g;
    const Index k = j - (i < degree_g ? i : i - degree_g);
    return k >= 0 && k < polynomial.rows() ? polynomial(k, 0) : 0;
  });
  return {Kind::sylvester, f, g, a};
}

Definition define_by_generators(const Case& c, Index n, Index rank, double weight) {
  Dense g = with_op(Op::transpose, c.entries(rank, n));
  Dense b = random(n, rank, c.is_complex(), c.seed);
  for (Index i = 0; weight > 0 && i < n; ++i) b(i, 0) = i == 0 ? 1 : 0;
  g(0, 0) += weight * static_cast<double>(n * rank);
  g = c.scaled(g);
  Dense a = g * with_op(Op::transpose, b);
  for (Index j = 1; j < n; ++j) {
    for (Index i = 1; i < n; ++i) a(i, j) += a(i - 1, j - 1);
  }
  return {Kind::generators, g, b, a};
}

// With `weight` added to its diagonal, or to the antidiagonal of a Hankel matrix. A large one makes every
// leading minor safe.
Definition define(const Case& c, double weight) {
  const auto kind = static_cast<Kind>(c.seed % 5);
  if (kind == Kind::sylvester) return define_sylvester(c, weight);
  const Index m = kind == Kind::block_toeplitz || kind == Kind::generators ? c.cols % 4 + 1 : 1;
  const Index n = (c.rows / m + 1) * m;
  if (kind == Kind::generators) return define_by_generators(c, n, m, weight);

  const Dense down = block_column(c, n, m, 0, weight);
  const Dense across = block_column(c, n, m, 1, 0);
  const Dense t(n, n, [&](Index i, Index j) {
    const Index shift = std::min(i, j) / m * m;
    return j - shift < m ? down(i - shift, j - shift) : across(j - shift, i - shift);
  });
  if (kind != Kind::hankel) return {kind, down, Dense(m, n, [&](Index i, Index j) { return t(i, j); }), t};
  const Dense h(n, n, [&](Index i, Index j) { return t(i, n - 1 - j); });
  return {kind, Dense(n, 1, [&](Index i, Index) { return h(i, 0); }),
          Dense(1, n, [&](Index, Index j) { return h(n - 1, j); }), h};
}

// A structured matrix takes its tile from its context.
Context context_with_the_tile_of(const Case& c) {
  return Context(MPI_COMM_WORLD,
                 {.device = device(), .grid = c.grid, .tile = c.tile, .transport = Transport::mpi});
}

template <Scalar T>
Structured<T> structured_from(const Context& on, const Definition& given) {
  const std::vector<T> x = values_of<T>(given.first);
  const std::vector<T> y = values_of<T>(given.second);
  const auto x_array = column_major(x.data(), given.first.rows(), given.first.cols());
  const auto y_array = column_major(y.data(), given.second.rows(), given.second.cols());
  switch (given.kind) {
    case Kind::toeplitz: return toeplitz<T>(on, x, y);
    case Kind::hankel: return hankel<T>(on, x, y);
    case Kind::block_toeplitz: return block_toeplitz<T>(on, x_array, y_array);
    case Kind::sylvester: return sylvester<T>(on, x, y);
    default: return from_generators<T>(on, x_array, y_array);
  }
}

template <Scalar T>
void expect_structured_solution(const Case& c, const Structured<T>& a, const Dense& expanded, Method method) {
  const Dense b = c.rhs(a.size());
  Matrix<T> x = b.on<T>(a.context(), c.other_tile);
  solve(a, x, {method});
  EXPECT_LT(solve_residual<T>(expanded, x, b), lapack_bound);
}

TEST(Property, StructuredMatricesExpandAndMultiplyAsDefined) {
  for_all([]<Scalar T>(const Case& c) {
    const Definition given = define(c, 0);
    const Structured<T> a = structured_from<T>(context_with_the_tile_of(c), given);
    expect_product<T>(a.dense(c.other_tile), given.expanded);
    const Dense x = random<T>(a.size(), c.right_hand_sides, c.seed);
    const Dense error = given.expanded * x - multiply(a, x.on<T>(a.context(), c.other_tile));
    EXPECT_LT(scaled_residual<T>(error, norm(Norm::one, given.expanded) * norm(Norm::one, x)), lapack_bound);
  });
}

TEST(Property, EveryStructuredMethodServesADominantDiagonal) {
  for_all([]<Scalar T>(const Case& c) {
    const Definition given = define(c, 4.0 * static_cast<double>(c.rows + c.cols + 4));
    const Structured<T> a = structured_from<T>(context_with_the_tile_of(c), given);
    const auto method = static_cast<Method>(c.choices % 4);
    const StructuredLogDet<T> det = log_det(a, {method});
    EXPECT_TRUE(det.within_tolerance && !det.singular) << "the estimate is " << det.error_estimate;
    expect_determinant_of<T>(given.expanded, det);
    expect_structured_solution(c, a, given.expanded, method);
  });
}

TEST(Property, AnyStructuredDeterminantIsAsGoodAsItsEstimateOrCalledSingular) {
  for_all([]<Scalar T>(const Case& c) {
    const Definition given = define(c, 0);
    const Structured<T> a = structured_from<T>(context_with_the_tile_of(c), given);
    const Method method = c.choice(0) ? Method::pivoted : Method::automatic;
    const StructuredLogDet<T> det = log_det(a, {method});
    if (det.singular) {
      EXPECT_FALSE(is_well_posed<T>(given.expanded)) << "the condition is " << condition_of(given.expanded);
      return;
    }
    const LogDet<Dense::Value> expected = log_det(given.expanded);
    const double error =
        std::abs(det.log_abs - expected.log_abs) + std::abs(Dense::Value(det.sign) - expected.sign);
    const double of_lapack = epsilon<double> * (condition_of(given.expanded) + std::abs(expected.log_abs));
    EXPECT_LE(error, det.error_estimate + 100 * of_lapack) << "by " << name(det.method);
    if (is_well_posed<T>(given.expanded)) expect_structured_solution(c, a, given.expanded, method);
  });
}

}  // namespace
}  // namespace tessera::test

// The paths that only a larger band, more ranks or a tuning choose.
#include "algorithms/eigen/divide_and_conquer.hpp"
#include "algorithms/eigen/reduction.hpp"
#include "api/call.hpp"
#include "tests/spectral/matrices.hpp"
#include "tests/spectral/reduction_checks.hpp"

namespace tessera::test {
namespace {

template <class T>
class Stages : public testing::Test {};
TYPED_TEST_SUITE(Stages, Scalars);

// On a few columns, which keeps the reference short.
template <Scalar T>
void expect_both_reductions(const Context& on, Index n, Index tile_size, Index cols) {
  const Dense a = random_symmetric<T>(n);
  const Dense x = random<T>(n, cols, 2);
  const auto times = [&](Op op, const detail::TwoStageReflectors<T>& q, const Dense& c) {
    const Matrix<T> product = c.on<T>(on, tile_size);
    detail::collective(on, "test", {}, [&] { q.apply(op, detail::view(product)); });
    return Dense(product);
  };
  const Matrix<T> first = a.on<T>(on, tile_size);
  const Matrix<T> second = a.on<T>(on, tile_size);
  detail::Tridiagonalization<T> t;
  detail::Bidiagonalization<T> b;
  detail::collective(on, "test", {}, [&] {
    t = tridiagonalize(detail::view(first), detail::Keep::reflectors);
    b = bidiagonalize(detail::view(second), detail::Keep::reflectors);
  });
  const double size = norm(Norm::one, a) * norm(Norm::one, x) / static_cast<double>(n);
  const Dense expected = a * x;
  const Dense by_t = times(Op::none, t.q, condensed(t.d, t.e, {-1, 1}) * times(Op::adjoint, t.q, x));
  const Dense by_b = times(Op::none, b.q, condensed(b.d, b.e, {1}) * times(Op::adjoint, b.p, x));
  EXPECT_LT(scaled_residual<T>(by_t - expected, size), lapack_bound);
  EXPECT_LT(scaled_residual<T>(by_b - expected, size), lapack_bound);
}

Context tuned(Tuning tuning) {
  return Context(
      MPI_COMM_WORLD,
      {.device = device(), .transport = transport(), .tuning = tuning, .grid_ranks = grid_ranks()});
}

// A GPU has several thread blocks in its panels and its chase, several records, and passes that follow each
// other.
TYPED_TEST(Stages, TakeAnOddOrderOfManyBands) { expect_both_reductions<TypeParam>(context(), 523, 256, 3); }

TYPED_TEST(Stages, ChaseThroughRangesOnAllRanks) {
  expect_both_reductions<TypeParam>(tuned({.band = 5, .chase_range = 40}), 203, 48, 3);
}

// With few columns, ranks take ranges of rows.
TEST(Stages, ShareTheRowsOfFewColumns) {
  expect_both_reductions<double>(tuned({.chase_range = 300}), 1601, 128, 2);
}

using Entries = std::function<double(double)>;

template <class R>
void expect_bidiagonal_svd(const Context& on, Index n, Index tile_size, const Entries& diagonal,
                           const Entries& beside) {
  std::vector<R> d(n);
  std::vector<R> e(n - 1);
  for (Index i = 0; i < n; ++i) d[i] = static_cast<R>(diagonal(static_cast<double>(i)));
  for (Index i = 0; i + 1 < n; ++i) e[i] = static_cast<R>(beside(static_cast<double>(i)));
  detail::SingularTriplets<R> found;
  detail::collective(on, "test", {}, [&] {
    found = detail::bidiagonal_vectors(detail::Internals::graph(on), tile_size, d, e, n);
  });
  const Dense b = condensed(d, e, {1});
  const Dense u = detail::Internals::adopt(on, found.left);
  const Dense v = detail::Internals::adopt(on, found.right);
  EXPECT_LE(norm(Norm::one, b - u * diagonal_matrix(found.values) * adjoint_of(v)),
            lapack_bound * static_cast<double>(n) * epsilon<R> * norm(Norm::one, b));
  EXPECT_LT(std::max(orthogonality<R>(u), orthogonality<R>(v)), lapack_bound);
  const std::vector<double> expected = lapack_singular_values(b);
  // LAPACK's own values are off by as much: it drops an entry below 50 epsilon beside the diagonal.
  const double tolerance = static_cast<double>(n + 50) * epsilon<R> * expected[0];
  for (Index k = 0; k < n; ++k) EXPECT_NEAR(found.values[k], expected[k], tolerance);
}

template <class R>
void expect_hard_bidiagonals(const Context& on, Index n, Index tile_size) {
  const auto always = [](double value) { return Entries([=](double) { return value; }); };
  const Entries noise = [](double i) { return std::sin(1000 * i * i + 1); };
  const Entries graded = [=](double i) { return std::pow(epsilon<R>, 3 * i / static_cast<double>(n)); };
  const Entries with_zeros = [](double i) { return std::fmod(i, 4) == 3 ? 0 : std::cos(i); };
  for (int number = 0; const auto& [d, e] : {std::pair{noise, noise},
                                             {always(0), always(0)},
                                             {always(0), always(1)},
                                             {always(1), always(0)},
                                             {always(1), always(1)},
                                             {always(1), always(30 * epsilon<R>)},
                                             {always(3 * epsilon<R>), always(1)},
                                             {always(1), always(2)},
                                             {graded, graded},
                                             {with_zeros, noise},
                                             {with_zeros, with_zeros}}) {
    SCOPED_TRACE(testing::Message() << "matrix " << number++ << ", tile " << tile_size);
    expect_bidiagonal_svd<R>(on, n, tile_size, d, e);
  }
}

TEST(BidiagonalVectors, MeetLapacksBoundsOnHardMatrices) {
  expect_hard_bidiagonals<float>(context(), 52, 8);
  expect_hard_bidiagonals<double>(context(), 7, 1);
  on_every_grid([](const Context& on) { expect_hard_bidiagonals<double>(on, 45, 8); });
}

}  // namespace
}  // namespace tessera::test

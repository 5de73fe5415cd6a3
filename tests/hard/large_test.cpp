// Import, Cholesky, LU and export of M(n), whose entries are min(i, j) from 1, and whose determinant is 1.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

// The caller's column-major matrix, on rank 0. The loops over its entries call nothing, to be quick
// unoptimized.
class CallersMatrix {
 public:
  CallersMatrix(const Context& on, Index n)
      : on_(on),
        n_(n),
        columns_(on.rank() == 0 ? n : 0),
        entries_(std::make_unique_for_overwrite<Entries>(n * columns_)) {}

  Matrix<double> import_minij() {
    sum_over_columns([n = n_](Index j, double* column) {
      for (Index i = 0; i < n; ++i) column[i] = static_cast<double>((i < j ? i : j) + 1);
      return 0;
    });
    Matrix<double> a(on_, n_, n_);
    copy_in(entries_.get(), {OnRank{0}}, a);
    return a;
  }

  void receive(const Matrix<double>& a) { copy_out(a, entries_.get(), {OnRank{0}}); }

  // L is all ones, and M is still above it.
  [[nodiscard]] Index wrong_entries_of_cholesky() const {
    return sum_over_columns([n = n_](Index j, const double* column) {
      Index wrong = 0;
      for (Index i = 0; i < n; ++i) {
        const double error = column[i] - static_cast<double>(i < j ? i + 1 : 1);
        wrong += error < tolerance && error > -tolerance ? 0 : 1;
      }
      return wrong;
    });
  }

  // Pivots tie, so L and U are not unique. This samples L U = P M, from the last row and column back.
  [[nodiscard]] Index wrong_entries_of_lu(const std::vector<Index>& permutation) const {
    const Index step = n_ / 32 + 1;
    const double* const packed = entries_.get();
    return sum_over_columns([&, n = n_](Index j, const double* u) {
      Index wrong = 0;
      if ((n - 1 - j) % step != 0) return wrong;
      for (Index i = n - 1; i >= 0; i -= step) {
        double sum = i <= j ? u[i] : 0;
        for (Index k = 0; k < i && k <= j; ++k) sum += packed[i + k * n] * u[k];
        wrong += std::abs(sum - static_cast<double>(std::min(permutation[i], j) + 1)) < tolerance ? 0 : 1;
      }
      return wrong;
    });
  }

  static constexpr double tolerance = 1e-6;

 private:
  using Entries = double[];  // NOLINT(*-avoid-c-arrays): a vector would zero them, on one thread

  // NOLINTNEXTLINE(modernize-use-nodiscard): filling has no sum
  Index sum_over_columns(const std::function<Index(Index j, double* column)>& term) const {
    std::atomic<Index> next = 0;
    std::atomic<Index> sum = 0;
    std::vector<std::jthread> threads(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (Index j = next++; j < columns_; j = next++) sum += term(j, entries_.get() + j * n_);
      });
    }
    threads.clear();
    return sum;
  }

  Context on_;
  Index n_;
  Index columns_;
  std::unique_ptr<Entries> entries_;
};

// The last column of M is 1, 2, …, n, so that right-hand side gives the last unit vector.
template <class Factors>
void expect_factors_of_minij(const Factors& factors) {
  EXPECT_EQ(factors.log_det().sign, 1);
  EXPECT_NEAR(factors.log_det().log_abs, 0, CallersMatrix::tolerance);
  Matrix<double> b(factors.packed().context(), factors.packed().rows(), 1);
  b.fill([](Index i, Index) { return i + 1; });
  factors.solve(b);
  b.add(std::vector<Entry<double>>{{b.rows() - 1, 0, -1}});
  EXPECT_LT(norm(Norm::max, b), CallersMatrix::tolerance);
}

void factorize_minij(const Context& on, Index n) {
  CallersMatrix callers(on, n);
  {
    const Cholesky<double> factors = cholesky(callers.import_minij());
    expect_factors_of_minij(factors);
    callers.receive(factors.packed());
    EXPECT_EQ(callers.wrong_entries_of_cholesky(), 0);
  }
  const Lu<double> factors = lu(callers.import_minij());
  expect_factors_of_minij(factors);
  callers.receive(factors.packed());
  EXPECT_EQ(callers.wrong_entries_of_lu(factors.permutation()), 0);
}

TEST(Minij, OfAFewTiles) { factorize_minij(context(), 5 * tile + 5); }

// It takes 17 GB for the array and as much for the tiles, so it runs only with
// --gtest_also_run_disabled_tests.
TEST(Minij, DISABLED_PastTwoBillionEntries) {
  factorize_minij(Context(MPI_COMM_WORLD, {.device = device(), .transport = transport()}), 46341);
}

}  // namespace
}  // namespace tessera::test

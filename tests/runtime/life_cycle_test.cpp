#include <gtest/gtest.h>
#include <starpu_config.h>

#include <algorithm>
#include <optional>

#include "tessera/tessera.hpp"

namespace tessera {
namespace {

// Its determinant is 1.
Matrix<double> min_of_indices(const Context& context) {
  Matrix<double> a(context, 50, 50, 8);
  a.fill([](Index i, Index j) { return std::min(i, j) + 1; });
  return a;
}

TEST(LifeCycle, StartsMpiAndRestartsTheWorkers) {
  for (const int threads : {1, 3, 2}) {
    const Context context(MPI_COMM_WORLD, {.threads = threads});
    EXPECT_EQ(context.resources().at(0).threads, std::min(threads, STARPU_MAXCPUS));
    EXPECT_EQ(lu(min_of_indices(context)).log_det().log_abs, 0);
  }
}

TEST(LifeCycle, StartsWithASmallContextAndGoesOnWithALargerOne) {
  std::optional<Matrix<double>> small = min_of_indices(Context(MPI_COMM_SELF));
  const Context all;
  EXPECT_EQ(cholesky(min_of_indices(all)).log_det().log_abs, 0);
  EXPECT_EQ(cholesky(std::move(*small)).log_det().log_abs, 0);
  small.reset();
  EXPECT_EQ(lu(min_of_indices(all)).log_det().log_abs, 0);
}

}  // namespace
}  // namespace tessera

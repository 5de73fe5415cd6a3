#include <gtest/gtest.h>

#include "tests/scaling/calls.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

TEST(SeveralGpus, SendEachOtherOnlyThePanels) {
  const Index gpus = model_of(context()).devices_per_rank;
  if (device() != Device::gpu || context().ranks() > 1 || gpus == 1)
    GTEST_SKIP() << "for one rank with several GPUs";
  constexpr Index n = 40 * tile;
  constexpr Index bytes = n * n * Index{sizeof(double)};
  for (const Call& call : {calls::chol, calls::lu, calls::qr}) {
    SCOPED_TRACE(call.name);
    const Statistics counts = measure(call, context(), n).at(0);
    // Each column below the diagonal goes once to every other GPU.
    EXPECT_GT(counts.bytes_between_gpus, bytes / 4);
    EXPECT_LT(counts.bytes_between_gpus, (gpus - 1) * bytes * (call.name == "Cholesky" ? 11 : 6) / 10);
    EXPECT_EQ(counts.bytes_to_gpus + counts.bytes_from_gpus, 0);
  }
}

TEST(SeveralGpus, KeepNoCopiesAfterACall) {
  if (device() != Device::gpu || model_of(context()).devices_per_rank == 1)
    GTEST_SKIP() << "for several GPUs";
  const auto held = [] {
    context().reset_statistics();
    return context().statistics().peak_gpu_bytes;
  };
  Matrix<double> a = io::TestMatrix("random", 20 * tile).dense<double>(context());
  const Index before = held();
  const Lu<double> factors = lu(std::move(a));
  EXPECT_LT(held(), before + before / 20);
}

TEST(Transport, TakesTilesFromGpuToGpuOverNccl) {
  EXPECT_EQ(context().transport(), transport());
  if (transport() != Transport::nccl) return;
  for (const Call& call : {calls::chol, calls::lu, calls::schur, calls::pivoted}) {
    SCOPED_TRACE(call.name);
    const std::vector<Statistics> ranks = measure(call, context(), 150);
    EXPECT_GT(total(ranks, &Statistics::bytes_sent), 0);
    EXPECT_EQ(total(ranks, &Statistics::bytes_sent_from_gpus), total(ranks, &Statistics::bytes_sent));
    EXPECT_EQ(total(ranks, &Statistics::bytes_from_gpus), 0);
  }
}

}  // namespace
}  // namespace tessera::test

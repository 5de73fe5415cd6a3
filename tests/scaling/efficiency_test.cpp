// The model is deterministic, so a change that spoils the scaling shows here without a cluster or a clock.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/scaling/calls.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

class Model : public testing::Test {
 protected:
  void SetUp() override {
    if (context().ranks() > 1 || device() != Device::cpu)
      GTEST_SKIP() << "a dry run takes one process and no GPU";
  }
};

TEST_F(Model, KeepsSixtyFourGpusBusy) {
  constexpr Index n = 262144;
  constexpr double cube = 1.0 * n * n * n;
  const MachineModel machine{
      .grid = {8, 8}, .flops_per_second = 54e12, .network_bytes_per_second = 25e9, .network_latency = 20e-6};
  const auto efficiency = [&](const Call& call, double flops) {
    return flops / (64 * machine.flops_per_second * forecast(call, machine, n).seconds);
  };
  EXPECT_GT(efficiency(calls::chol, cube / 3), 0.52);
  EXPECT_GT(efficiency(calls::ldl, cube / 3), 0.29);
  EXPECT_GT(efficiency(calls::lu, 2 * cube / 3), 0.45);
  EXPECT_GT(efficiency(calls::qr, 4 * cube / 3), 0.68);
}

TEST_F(Model, SendsAPanelOnceFromItsRootInAChain) {
  constexpr Index side = 1024;
  const auto most_panels_sent = [](Broadcast shape) {
    const DryRun dry_run({.grid = {1, 16}, .tile = side, .tuning = {.broadcast = shape}});
    Matrix<double> a(dry_run.context(), 8 * side, side);
    Matrix<double> b(dry_run.context(), side, 16 * side);
    Matrix<double> c(dry_run.context(), a.rows(), b.cols());
    for (Matrix<double>* factor : {&a, &b}) factor->fill([](Index, Index) { return 1; });
    const Forecast dry = dry_run.forecast([&] { multiply(1, Op::none, a, Op::none, b, 0, c); });
    return std::ranges::max(dry.ranks, {}, &RankForecast::bytes_sent).bytes_sent / (a.rows() * side * 8);
  };
  EXPECT_EQ(most_panels_sent(Broadcast::automatic), 1);
  EXPECT_EQ(most_panels_sent(Broadcast::binomial), 4);
}

TEST_F(Model, ChargesACollectiveByItsRanksAndItsBytes) {
  // A norm sends no tile. It sums a value for each column.
  const auto seconds = [](int ranks, Index cols, double rate) {
    const DryRun dry_run({.grid = {ranks, 1}, .network_bytes_per_second = rate, .network_latency = 1});
    Matrix<double> a(dry_run.context(), 1, cols);
    a.fill([](Index, Index) { return 1; });
    return dry_run.forecast([&] { (void)norm(Norm::one, a); }).seconds;
  };
  EXPECT_NEAR(seconds(64, 1, 1e12) / seconds(2, 1, 1e12), 6, 0.01);
  EXPECT_NEAR(seconds(2, 100'000, 8e4) - seconds(2, 1, 8e4), 20, 0.1);
}

TEST_F(Model, SharesANodesNetworkAndJoinsItsRanksByFasterLinks) {
  const auto seconds = [](int ranks_per_node) {
    const MachineModel machine{
        .grid = {4, 4}, .network_bytes_per_second = 2e9, .ranks_per_node = ranks_per_node};
    return forecast(calls::chol, machine, 40000).seconds;
  };
  EXPECT_GT(seconds(2), 1.2 * seconds(1));
  EXPECT_LT(seconds(16), seconds(1) / 4);
}

}  // namespace
}  // namespace tessera::test

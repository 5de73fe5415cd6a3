#include <gtest/gtest.h>
#include <sys/resource.h>

#include "tests/scaling/calls.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

TEST(DryRun, CountsExactlyWhatARealRunDoes) {
  on_every_grid([](const Context& context) {
    for (const Call& call :
         {calls::chol, calls::qr, calls::ldl_no_pivot, calls::product, calls::schur, calls::fft}) {
      SCOPED_TRACE(call.name);
      const std::vector<Statistics> real = measure(call, context, 150);
      const Forecast dry = forecast(call, model_of(context), 150);
      EXPECT_FALSE(dry.depends_on_data);
      ASSERT_EQ(dry.ranks.size(), real.size());
      for (std::size_t r = 0; r < real.size(); ++r) {
        EXPECT_EQ(dry.ranks[r].tasks, real[r].cpu_tasks + real[r].cuda_tasks);
        EXPECT_EQ(dry.ranks[r].messages, real[r].messages);
        EXPECT_EQ(dry.ranks[r].bytes_sent, real[r].bytes_sent);
      }
    }
  });
}

TEST(DryRun, ComesCloseWhereTheEntriesDecide) {
  for (const Call& call :
       {calls::lu, calls::ldl, calls::eig, calls::eig_values, calls::svd_values, calls::polar, calls::svd,
        calls::pivoted, calls::solve, calls::least_squares, calls::det}) {
    SCOPED_TRACE(call.name);
    const std::vector<Statistics> real = measure(call, context(), 150);
    const Forecast dry = forecast(call, model_of(context()), 150);
    EXPECT_TRUE(dry.depends_on_data);
    const double tasks = total(real, &Statistics::cpu_tasks) + total(real, &Statistics::cuda_tasks);
    EXPECT_GT(total(dry.ranks, &RankForecast::tasks), tasks / 3);
    EXPECT_LT(total(dry.ranks, &RankForecast::tasks), tasks * 3);
  }
}

TEST(DryRun, WalksAMachineThatDoesNotExistInLittleMemory) {
  if (context().ranks() > 1) GTEST_SKIP() << "a dry run takes one process";
  constexpr Index tiles = 64;
  constexpr double n = tiles * 4096;
  const auto peak_kilobytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const auto before = peak_kilobytes();
  const MachineModel machine{.grid = {16, 16}, .tile = 4096, .flops_per_second = 5e13};
  const Forecast dry = forecast(calls::chol, machine, static_cast<Index>(n));
  EXPECT_LT(peak_kilobytes() - before, 100'000);

  EXPECT_NEAR(total(dry.ranks, &RankForecast::flops) / (n * n * n / 3), 1, 1e-9);
  EXPECT_GE(total(dry.ranks, &RankForecast::peak_bytes), 8 * n * n);
  // A potrf, a trsm and a herk for each step, and the checks before and after.
  EXPECT_NEAR(static_cast<double>(dry.critical_path_tasks), 3 * tiles, 4);
  EXPECT_GE(dry.seconds, dry.critical_path_seconds);
  EXPECT_GE(dry.seconds, n * n * n / 3 / 256 / machine.flops_per_second);
}

TEST(DryRun, TakesLongerOnASlowerNetworkAndLessOnMoreGpus) {
  const auto seconds = [](const MachineModel& machine) {
    return forecast(calls::lu, machine, 40000).seconds;
  };
  EXPECT_GT(seconds({.grid = {2, 2}, .network_bytes_per_second = 1e9}), 2 * seconds({.grid = {2, 2}}));
  EXPECT_LT(seconds({.devices_per_rank = 2}), 0.75 * seconds({}));
}

TEST(DryRun, RefusesMachinesAndCallsThatCannotBe) {
  const auto make = [](const MachineModel& machine) { return [=] { DryRun{machine}; }; };
  EXPECT_TRUE(fails_with(make({.grid = {0, 2}}), ErrorKind::invalid_argument, {}, "0x2"));
  EXPECT_TRUE(fails_with(make({.network_latency = -1}), ErrorKind::invalid_argument, {}, "negative"));
  EXPECT_TRUE(fails_with([] { forecast(calls::lu, {.tile = 2048, .gpu_memory = 1 << 28}, 30000); },
                         ErrorKind::out_of_memory, {}, "use smaller tiles"));
}

}  // namespace
}  // namespace tessera::test

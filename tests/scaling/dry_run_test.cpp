#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cmath>

#include "tests/scaling/calls.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

void expect_same_counts(const Call& call, const Context& context, bool depends_on_data) {
  SCOPED_TRACE(call.name);
  const std::vector<Statistics> real = measure(call, context, 150);
  const Forecast dry = forecast(call, model_of(context), 150);
  EXPECT_EQ(dry.depends_on_data, depends_on_data);
  ASSERT_EQ(dry.ranks.size(), real.size());
  for (std::size_t r = 0; r < real.size(); ++r) {
    EXPECT_EQ(dry.ranks[r].tasks, real[r].cpu_tasks + real[r].cuda_tasks);
    EXPECT_EQ(dry.ranks[r].messages, real[r].messages);
    EXPECT_EQ(dry.ranks[r].bytes_sent, real[r].bytes_sent);
  }
}

TEST(DryRun, CountsExactlyWhatARealRunDoes) {
  on_every_grid([](const Context& context) {
    for (const Call& call : {calls::chol, calls::ldl_no_pivot, calls::product, calls::schur, calls::fft})
      expect_same_counts(call, context, false);
    expect_same_counts(calls::qr, context, context.grid().rows > 1);
  });
}

// Each row has one entry that outweighs all others, and so decides the pivots.
template <class Use>
Call with_large_entries(const char* name, const std::function<double(Index, Index)>& large, Use use) {
  return {
      name, [=](const Context& context, Index n) {
        const auto a = std::make_shared<Matrix<double>>(context, n, n);
        a->fill([&](Index i, Index j) { return 0.01 * std::cos(static_cast<double>(i * j)) + large(i, j); });
        return [=] { static_cast<void>(use(std::move(*a))); };
      }};
}

TEST(DryRun, CountsExactlyWhereTheEntriesHaveItsPivots) {
  on_every_grid([](const Context& context) {
    const DryRun dry_run(model_of(context));
    const std::vector<Index> rows =
        lu(io::TestMatrix("random", 150).dense<double>(dry_run.context())).permutation();
    const auto in_pivot_rows = [&](Index i, Index j) { return i == rows[j] ? 9.0 : 0.0; };
    expect_same_counts(with_large_entries("LU", in_pivot_rows, [](auto a) { return lu(std::move(a)); }),
                       context, true);
    const auto rising = [](Index i, Index j) { return i == j ? 9.0 + static_cast<double>(i) : 0.0; };
    expect_same_counts(with_large_entries("LDL", rising, [](auto a) { return ldl(std::move(a)); }), context,
                       true);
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
  EXPECT_TRUE(fails_with(make({.ranks_per_node = 0}), ErrorKind::invalid_argument, {}, "nodes"));
  EXPECT_TRUE(fails_with(make({.network_latency = -1}), ErrorKind::invalid_argument, {}, "negative"));
  EXPECT_TRUE(fails_with([] { forecast(calls::lu, {.tile = 2048, .gpu_memory = 1 << 28}, 30000); },
                         ErrorKind::out_of_memory, {}, "use smaller tiles"));
}

}  // namespace
}  // namespace tessera::test

// Grids on some of the ranks, as where ranks share a GPU.
#include <gtest/gtest.h>

#include <ctime>
#include <thread>

#include "tests/guest/work.hpp"

namespace tessera::test {
namespace {

Context on_ranks(std::vector<int> owners) {
  return Context(MPI_COMM_WORLD, {.device = device(), .tile = tile, .grid_ranks = std::move(owners)});
}

class GridRanks : public testing::Test {
 protected:
  void SetUp() override {
    if (world_size() != 4) GTEST_SKIP() << "this needs four ranks";
  }
};

TEST_F(GridRanks, DoAllTheWork) {
  for (const std::vector<int>& owners : {std::vector{0}, {0, 3}, {0, 2, 3}}) {
    const Context on = on_ranks(owners);
    EXPECT_EQ(on.ranks(), 4);
    EXPECT_EQ(on.grid(), (Grid{1, static_cast<int>(owners.size())}));
    use_every_library(on);
    for (int rank = 0; const Statistics& counts : on.statistics_by_rank())
      EXPECT_EQ(counts.cpu_tasks + counts.cuda_tasks > 0, std::ranges::count(owners, rank++) > 0);
  }
}

TEST_F(GridRanks, TakeAndReturnTheArraysOfAllRanks) {
  const Context on = on_ranks({0, 2});
  const BlockCyclic blocks{7, 5, {2, 2}};
  const std::vector<Index> rows = local_rows(blocks, on.rank(), order);
  const std::vector<Index> cols = local_cols(blocks, on.rank(), order);
  const auto own_entries = [&](const auto& entry) {
    std::vector<double> entries;
    for (const Index j : cols) {
      for (const Index i : rows) entries.push_back(static_cast<double>(entry(i, j)));
    }
    return entries;
  };
  const Layout layout{.distribution = blocks, .leading_dimension = std::ssize(rows)};
  std::vector<double> entries = own_entries([](Index i, Index j) { return std::min(i, j) + 1; });
  Matrix<double> a(on, order, order);
  copy_in(entries.data(), layout, a);
  copy_out(cholesky(std::move(a)).lower(), entries.data(), layout);
  EXPECT_EQ(entries, own_entries([](Index i, Index j) { return i >= j; }));
}

TEST_F(GridRanks, LeaveTheOthersAsleep) {
  const Context on = on_ranks({0});
  Matrix<double> a(on, tile, tile);
  const std::clock_t start = std::clock();
  a.fill_tiles(
      [](auto /*corner*/, auto /*entries*/) { std::this_thread::sleep_for(std::chrono::seconds(2)); });
  if (on.rank() == 0) return;
  // One that spun would take all of a core that is free.
  EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC / 5);
}

TEST_F(GridRanks, AreTheFirstOfEachGpuUnlessAGridIsNamed) {
  if (device() != Device::gpu || context().resources()[0].gpus.size() != 1)
    GTEST_SKIP() << "this needs shared GPUs";
  const Context on = context_on(MPI_COMM_WORLD);
  EXPECT_EQ(on.grid_ranks()[0], 0);
  use_every_library(on);
  const std::vector<RankCheckup> ranks = check_up(on).ranks;
  for (auto rank = ranks.begin(); rank != ranks.end(); ++rank)
    EXPECT_EQ(rank->owns_tiles, std::ranges::find(ranks, rank->gpus, &RankCheckup::gpus) == rank);
  EXPECT_EQ(Context(MPI_COMM_WORLD, {.grid = {2, 2}}).grid_ranks(), (std::vector{0, 1, 2, 3}));
}

TEST_F(GridRanks, MustRiseFromZeroAndFillTheGrid) {
  for (const std::vector<int>& owners : {std::vector{1}, {0, 4}, {0, 2, 2}, {0, 3, 1}})
    EXPECT_TRUE(fails_with([&] { on_ranks(owners); }, ErrorKind::invalid_argument, {}, "must rise"));
  EXPECT_TRUE(
      fails_with([] { on_ranks({0, world_rank() % 2 + 1}); }, ErrorKind::invalid_argument, {}, "disagree"));
  EXPECT_TRUE(fails_with([] { Context(MPI_COMM_WORLD, {.grid = {2, 2}, .grid_ranks = {0, 1}}); },
                         ErrorKind::invalid_argument, {}, "does not fit 2 ranks"));
}

}  // namespace
}  // namespace tessera::test

// The choice of GPUs, on nodes that are made up.
#include "runtime/machine/placement.hpp"
#include "runtime/machine/settings.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/guest/work.hpp"

namespace tessera::detail {
namespace {

using test::world_rank;

Node node_with_gpus(const std::string& host, int gpus) {
  Node node{.host = host, .cores = {{0}, {1}, {2}, {3}}};
  for (int id = 0; id < gpus; ++id) node.gpus.push_back({id, "H100", fmt::format(" 0:{}:0", id), 90});
  return node;
}

std::vector<int> ids(const Placement& placement) {
  std::vector<int> numbers;
  numbers.reserve(placement.gpus.size());
  for (const Gpu& gpu : placement.gpus) numbers.push_back(gpu.id);
  return numbers;
}

class OnFourRanks : public testing::Test {
 protected:
  void SetUp() override {
    if (test::world_size() != 4) GTEST_SKIP() << "this needs four ranks";
  }

  Communicator world{MPI_COMM_WORLD};
  Communicator alone{MPI_COMM_SELF};
};

// As with --map-by node: ranks 0 and 2 share a node, and are both even.
TEST_F(OnFourRanks, APartOfTheJobGoesByTheLocalRank) {
  Node node = node_with_gpus(fmt::format("node{}", world_rank() % 2), 2);
  node.local_rank = {world_rank() / 2, 2};
  const Placement placement = place(alone, node);
  EXPECT_EQ(ids(placement), std::vector{world_rank() / 2});
  EXPECT_EQ(placement.ranks_on_a_gpu, 1);
}

TEST_F(OnFourRanks, APartOfTheJobLeavesRoomForTheOtherRanksOfItsGpu) {
  Node node = node_with_gpus("node", 2);
  node.local_rank = {world_rank(), 4};
  const Placement placement = place(alone, node);
  EXPECT_EQ(ids(placement), std::vector{world_rank() % 2});
  EXPECT_EQ(placement.ranks_on_a_gpu, 2);
}

TEST_F(OnFourRanks, APartOfTheJobThatSharesItsNodeLeavesCoresForTheOthers) {
  Node node = node_with_gpus("node", 0);
  node.installed_cores = 4;
  node.local_rank = {world_rank() % 2, 2};
  EXPECT_EQ(place(alone, node).cores.size(), 4U);
  EXPECT_EQ(place(alone, node, {}, true).cores.size(), 2U);
  // Bound to one of two sockets, it has that to itself.
  node.installed_cores = 8;
  EXPECT_EQ(place(alone, node, {}, true).cores.size(), 4U);
}

TEST(Environment, SetsTheDeviceAndTheGpuMemoryFromAnyRank) {
  const Communicator world(MPI_COMM_WORLD);
  const auto with = [](const char* variable, const char* value, const auto& read) {
    if (world_rank() == test::world_size() - 1) setenv(variable, value, 1);
    std::string outcome;
    try {
      outcome = std::to_string(static_cast<Index>(read()));
    } catch (const Error& error) {
      outcome = error.what();
    }
    unsetenv(variable);
    return outcome;
  };
  const auto is_on_cpus = [] { return Context(MPI_COMM_WORLD).device() == Device::cpu; };
  const auto bytes = [&] { return gpu_memory_from_environment(world); };
  EXPECT_EQ(with("TESSERA_DEVICE", "cpu", is_on_cpus), "1");
  EXPECT_EQ(with("TESSERA_DEVICE", "tpu", is_on_cpus), "TESSERA_DEVICE must be auto, cpu or gpu");
  EXPECT_EQ(with("TESSERA_GPU_MEMORY", "", bytes), "0");
  EXPECT_EQ(with("TESSERA_GPU_MEMORY", "1.5 GiB", bytes), "1610612736");
  EXPECT_EQ(with("TESSERA_GPU_MEMORY", "much", is_on_cpus), "TESSERA_GPU_MEMORY must be a size such as 8GB");
}

TEST_F(OnFourRanks, TheHostsChoiceHoldsUnlessItLeavesGpusIdle) {
  Node node = node_with_gpus("node", 4);
  node.selected_gpu = 3 - world_rank();
  EXPECT_EQ(ids(place(world, node)), std::vector{3 - world_rank()});
  node.local_rank = {world_rank(), 4};
  EXPECT_EQ(ids(place(alone, node)), std::vector{3 - world_rank()});
  node.selected_gpu = 0;
  EXPECT_EQ(ids(place(world, node)), std::vector{world_rank()});
}

TEST_F(OnFourRanks, ANamedGpuIsTakenOrRefusedOnAllRanks) {
  EXPECT_EQ(ids(place(world, node_with_gpus("node", 4), 2)), std::vector{2});
  EXPECT_TRUE(test::fails_with([&] { place(world, node_with_gpus("node", 3), world_rank()); },
                               ErrorKind::invalid_argument, {}, "rank 3 sees no GPU 3"));
}

TEST_F(OnFourRanks, GpusThatAreTooOldArePassedOver) {
  Node node = node_with_gpus("node", 3);
  node.gpus[0].capability = 75;
  EXPECT_EQ(ids(place(world, node)), std::vector{1 + world_rank() / 2});
  node.gpus.resize(1);
  EXPECT_TRUE(place(world, node).gpus.empty());
}

TEST(LocalRank, ComesFromEachLauncher) {
  const auto with = [](const char* of_rank, const char* of_ranks, const char* ranks) {
    setenv(of_rank, "2", 1);
    setenv(of_ranks, ranks, 1);
    const LocalRank found = local_rank_from_launcher().value_or(LocalRank{});
    unsetenv(of_rank);
    unsetenv(of_ranks);
    return std::pair(found.rank, found.ranks);
  };
  EXPECT_EQ(with("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "8"), std::pair(2, 8));
  EXPECT_EQ(with("MPI_LOCALRANKID", "MPI_LOCALNRANKS", "3"), std::pair(2, 3));
  EXPECT_EQ(with("PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "4"), std::pair(2, 4));
  EXPECT_EQ(with("SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "4(x3),2"), std::pair(2, 4));
}

}  // namespace
}  // namespace tessera::detail

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "algorithms/checkup/diagnosis.hpp"
#include "tests/guest/work.hpp"

namespace tessera::detail {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Checkup, SendsATileBetweenEveryTwoRanksAndGivesAModelToRun) {
  const Context& on = test::context();
  on.start_trace();
  const Checkup checkup = check_up(on);
  std::set<std::pair<int, std::string>> links;
  for (const TraceEvent& event : on.finish_trace()) {
    if (event.name == "receive") links.emplace(event.rank, event.lane);
  }
  EXPECT_EQ(std::ssize(links), on.rank() == 0 ? on.ranks() * (on.ranks() - 1) : 0);
  EXPECT_EQ(std::ssize(checkup.ranks), on.ranks());
  EXPECT_EQ(checkup.machine.network_bytes_per_second > 0, on.ranks() > 1);
  EXPECT_EQ(checkup.machine.network_latency > 0, on.ranks() > 1);
  EXPECT_EQ(DryRun(checkup.machine).machine().flops_per_second, checkup.machine.flops_per_second);
}

// Every rank is on one node, with these many cores of its own and the same GPUs in sight.
std::vector<std::string> problems_with(int cores, int gpus, bool on_gpus, std::optional<int> named_gpu = {}) {
  const Communicator world(MPI_COMM_WORLD);
  Node node{.host = "node", .installed_cores = 16};
  for (int core = 0; core < cores; ++core)
    node.cores.push_back({static_cast<unsigned>(4 * world.rank() + core)});
  for (int id = 0; id < gpus; ++id) node.gpus.push_back({id, "H100", fmt::format(" 0:{}:0", id), 90});
  const Placement placement = place(world, node, named_gpu);
  return problems_of_placement(world, {&placement, on_gpus});
}

TEST(Checkup, NamesIdleGpusAndRanksOnOneCore) {
  EXPECT_THAT(problems_with(4, 4, true), IsEmpty());
  EXPECT_THAT(problems_with(4, 4, true, 1),
              ElementsAre(HasSubstr("rank 0: GPUs of the node are idle, number 0, 2, 3")));
  EXPECT_THAT(problems_with(4, 1, false), ElementsAre(HasSubstr("the job runs on CPUs")));
  EXPECT_THAT(problems_with(1, 0, false),
              ElementsAre(HasSubstr(test::world_size() == 1 ? "rank 0: bound to one core"
                                                            : "ranks 0, 1, 2, 3: bound")));
}

TEST(Checkup, NamesRanksThatAreFarSlowerThanMost) {
  std::vector<RankCheckup> ranks(4, {.gpus = {}, .flops_per_second = 50, .bytes_per_second = 20});
  ranks[1] = {};
  ranks[2].flops_per_second = 30;
  EXPECT_THAT(problems_of_speed(ranks), IsEmpty());
  ranks[3].bytes_per_second = 1;
  EXPECT_THAT(problems_of_speed(ranks), ElementsAre(HasSubstr("rank 3: tiles")));
}

}  // namespace
}  // namespace tessera::detail

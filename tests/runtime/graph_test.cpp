#include <gtest/gtest.h>

#include <map>

#include "api/call.hpp"
#include "runtime/graph/host_future.hpp"
#include "runtime/graph/task.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::detail {
namespace {

using test::context;

Tile<Index> counter_on(int rank) { return scratch_tile<Index>(Internals::graph(context()), {rank}, 1, 1); }

void increment(const Tile<Index>& counter, int rank) {
  submit<Runs::on_cpu>(
      {"increment", {}, Owner{rank}}, [](cpu::Worker&, Block<Index> value) { ++*value.data(); },
      update(counter));
}

// What each rank reads.
std::vector<Index> read_everywhere(const Tile<Index>& counter) {
  HostFuture<Index> future(counter.graph(), context().ranks());
  for (int rank = 0; rank < context().ranks(); ++rank) {
    submit<Runs::on_cpu>(
        {"read", {}, Owner{rank}},
        [](cpu::Worker&, Input<Index> value, std::span<Index> slot) { slot[0] = *value.data(); },
        read(counter), future.slots(rank, 1));
  }
  return future.get();
}

TEST(Graph, ShowsEveryWriteToEveryRank) {
  collective(context(), "test", {}, [] {
    const Tile<Index> counter = counter_on(0);
    for (int writes = 1; writes <= 10; ++writes) {
      increment(counter, writes * 3 % context().ranks());
      EXPECT_EQ(read_everywhere(counter), std::vector<Index>(context().ranks(), writes));
    }
  });
}

TEST(Graph, BroadcastsOnceAndOverATree) {
  context().start_trace();
  collective(context(), "test", {}, [] {
    const Tile<Index> counter = counter_on(0);
    increment(counter, 0);
    EXPECT_EQ(read_everywhere(counter), read_everywhere(counter));
  });
  std::map<int, int> sent_by;
  for (const TraceEvent& event : context().finish_trace()) {
    if (event.name == "send") ++sent_by[event.rank];
  }
  const std::map<int, std::map<int, int>> binomial{
      {1, {}}, {2, {{0, 1}}}, {3, {{0, 2}}}, {4, {{0, 2}, {1, 1}}}};
  if (context().rank() == 0 && binomial.contains(context().ranks())) {
    EXPECT_EQ(sent_by, binomial.at(context().ranks()));
  }
}

TEST(Graph, RunsMoreTasksThanItsWindowHolds) {
  collective(context(), "test", {}, [] {
    const Tile<Index> counter = counter_on(0);
    const Index count = 2 * PendingCount::limit;
    for (Index i = 0; i < count; ++i) increment(counter, i % 1000 == 0 ? context().ranks() - 1 : 0);
    EXPECT_EQ(read_everywhere(counter).back(), count);
  });
}

TEST(Graph, ReportsTheFirstFailureAndSkipsWhatDependsOnIt) {
  const int last = context().ranks() - 1;
  bool dependent_ran = false;
  const auto failing_call = [&] {
    collective(context(), "test", {}, [&] {
      const auto fail_with = [](Index index) {
        return [=](cpu::Worker&, Block<Index>) { throw Error(ErrorKind::zero_pivot, "two\nlines", index); };
      };
      const Tile<Index> broken = counter_on(last);
      submit<Runs::on_cpu>({"first", {9}}, fail_with(1), write(broken));
      submit<Runs::on_cpu>(
          {"dependent", {}, Owner{0}}, [&](cpu::Worker&, Input<Index>) { dependent_ran = true; },
          read(broken));
      submit<Runs::on_cpu>({"second"}, fail_with(2), write(counter_on(0)));
    });
  };
  EXPECT_TRUE(test::fails_with(failing_call, ErrorKind::zero_pivot, 1, "two\nlines"));
  EXPECT_FALSE(dependent_ran);
}

}  // namespace
}  // namespace tessera::detail

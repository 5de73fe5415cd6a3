#include <gtest/gtest.h>

#include "api/call.hpp"
#include "tests/scaling/calls.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

// Beside its own tasks, a rank sees the panels' tasks and messages, of which there are some for each tile and
// each row or column of the grid. Walking the whole graph would be tiles³ / 6 to 2 tiles³ / 3.
TEST(Submission, SkipsTheTrailingUpdatesOfOtherRanks) {
  constexpr Index tiles = 96;
  const detail::Graph& graph = detail::Internals::graph(context());
  for (const Call& call : {calls::chol, calls::lu, calls::qr, calls::ldl_no_pivot}) {
    const std::function<void()> work = call.prepare(context(), tiles * tile);
    context().reset_statistics();
    const Index before = graph.submissions();
    work();
    const Index seen = graph.submissions() - before;
    const Statistics own = context().statistics_by_rank()[context().rank()];
    EXPECT_LT(seen - own.cpu_tasks - own.cuda_tasks,
              2 * tiles * tiles * (context().grid().rows + context().grid().cols))
        << call.name;
  }
}

}  // namespace
}  // namespace tessera::test

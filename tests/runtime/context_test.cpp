#include "tessera/context.hpp"

#include <cblas.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "runtime/machine/placement.hpp"
#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

void expect_a_correct_solve(const Context& on) {
  const Dense a = random<double>(60, 60);
  const Dense b = random<double>(60, 3, 2);
  Matrix<double> x = b.on<double>(on);
  lu(a.on<double>(on)).solve(x);
  EXPECT_LT(solve_residual<double>(a, x, b), lapack_bound);
}

TEST(Context, WorksUnderAPlainMpiInit) {
  int level = MPI_THREAD_MULTIPLE;
  MPI_Query_thread(&level);
  EXPECT_EQ(level, MPI_THREAD_SINGLE);
  expect_a_correct_solve(context());
}

TEST(Context, WorksOnGroupsOfDifferentSizesAtOnce) {
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, context().rank() == 0 ? 0 : 1, -context().rank(), &group);
  const Context some(group, {.device = device(), .tile = 11});
  MPI_Comm_free(&group);
  const Context alone(MPI_COMM_SELF, {.device = Device::cpu, .tile = 9});
  EXPECT_EQ(some.ranks(), context().rank() == 0 ? 1 : context().ranks() - 1);
  for (const Context* each : {&some, &context(), &alone, &some}) expect_a_correct_solve(*each);
}

TEST(Context, LeavesTheHostsMessagesAndBlasThreadsAlone) {
  const int threads = openblas_get_num_threads();
  openblas_set_num_threads(2);
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  expect_a_correct_solve(context());
  const int rank = context().rank();
  MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, rank);
  EXPECT_EQ(openblas_get_num_threads(), 2);
  openblas_set_num_threads(threads);
}

TEST(Context, CountsTasksOnTheDeviceThatRanThem) {
  Matrix<double> a = positive_definite<double>(64).on<double>(context());
  const Statistics before = context().statistics();
  context().start_trace();
  static_cast<void>(cholesky(std::move(a)));
  const std::vector<TraceEvent> events = context().finish_trace();
  const Statistics after = context().statistics();

  const Index cpu_tasks = after.cpu_tasks - before.cpu_tasks;
  const Index cuda_tasks = after.cuda_tasks - before.cuda_tasks;
  EXPECT_EQ(device() == Device::gpu ? cpu_tasks : cuda_tasks, 0);
  if (context().rank() != 0) return;
  const auto count = [&](const char* name) { return std::ranges::count(events, name, &TraceEvent::name); };
  EXPECT_EQ(count("potrf"), 4);
  EXPECT_EQ(count("gemm"), 4);
  EXPECT_EQ(count("send"), after.messages - before.messages);
  EXPECT_EQ(count("receive"), count("send"));
  EXPECT_EQ(std::ssize(events), cpu_tasks + cuda_tasks + 2 * count("send") + count("copy"));
  const Index copied =
      after.bytes_to_gpus + after.bytes_between_gpus - before.bytes_to_gpus - before.bytes_between_gpus;
  EXPECT_TRUE(copied == 0 || count("copy") > 0);
}

TEST(Context, RefusesOptionsThatCannotHold) {
  const auto make = [](const Options& options) { return [=] { Context(MPI_COMM_WORLD, options); }; };
  EXPECT_TRUE(fails_with(make({.grid = {5, 1}}), ErrorKind::invalid_argument, {}, "5x1 grid"));
  EXPECT_TRUE(fails_with(make({.threads = context().rank() == 0 ? -1 : 0}), ErrorKind::invalid_argument));
  EXPECT_TRUE(
      fails_with(make({.device = Device::cpu, .transport = Transport::nccl}), ErrorKind::device, {}, "NCCL"));
  if (context().resources().at(0).gpus.empty()) {
    EXPECT_TRUE(fails_with(make({.device = Device::gpu}), ErrorKind::device));
  }
}

TEST(Context, ReportsRanksThatDisagree) {
  if (context().ranks() == 1) GTEST_SKIP() << "one rank agrees with itself";
  const bool first = context().rank() == 0;
  EXPECT_TRUE(fails_with([&] { Matrix<double>(context(), first ? 10 : 11, 10); }, ErrorKind::invalid_argument,
                         {}, "from 10 to 11"));
  Matrix<double> a(context(), 10, 10);
  const auto diverge = [&] {
    first ? static_cast<void>(norm(Norm::one, a)) : symmetrize(a, Triangle::lower);
  };
  EXPECT_TRUE(fails_with(diverge, ErrorKind::invalid_argument, {}, "same call"));
  expect_a_correct_solve(context());
}

TEST(Context, KeepsItsPeakWhileOthersAreMadeAndReset) {
  const auto peak = [](const Context& of) {
    return device() == Device::gpu ? of.statistics().peak_gpu_bytes : of.statistics().peak_host_bytes;
  };
  constexpr Index n = 200;
  context().reset_statistics();
  {
    Matrix<double> a(context(), n, n, 50);
    a.fill([](Index, Index) { return 1; });
  }
  expect_a_correct_solve(context());  // by now the matrix has been freed
  const Index before = peak(context());
  EXPECT_GE(before, n * n * Index{sizeof(double)});

  const DryRun query(model_of(context()));
  const Context other(MPI_COMM_WORLD, {.device = device()});
  other.reset_statistics();
  EXPECT_EQ(peak(context()), before);
  EXPECT_LT(peak(other), before);
}

TEST(Placement, SplitsItemsOrSharesThem) {
  const auto shares = [](int items, int claimants) {
    std::vector<std::array<int, 3>> all;
    for (int claimant = 0; claimant < claimants; ++claimant) {
      const detail::Portion share = detail::share_of(items, claimant, claimants);
      all.push_back({share.first, share.count, share.sharers});
    }
    return all;
  };
  using Shares = std::vector<std::array<int, 3>>;
  EXPECT_EQ(shares(8, 3), (Shares{{0, 2, 1}, {2, 3, 1}, {5, 3, 1}}));
  EXPECT_EQ(shares(2, 5), (Shares{{0, 1, 3}, {0, 1, 3}, {0, 1, 3}, {1, 1, 2}, {1, 1, 2}}));
}

}  // namespace
}  // namespace tessera::test

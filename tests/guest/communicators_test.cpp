#include <gtest/gtest.h>

#include <array>
#include <optional>

#include "tests/guest/work.hpp"

namespace tessera::test {
namespace {

class Split {
 public:
  explicit Split(int colour, int key = 0) { MPI_Comm_split(MPI_COMM_WORLD, colour, key, &comm); }
  Split(const Split&) = delete;
  Split& operator=(const Split&) = delete;
  ~Split() {
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  }

  MPI_Comm comm = MPI_COMM_NULL;
};

// Each test starts the workers itself, so they are placed by its first communicator.
class Communicators : public testing::Test {
 protected:
  Communicators() { release_contexts(); }
};

TEST_F(Communicators, MayBeReorderedCartesianOrFreedEarly) {
  const Context reversed = context_on(Split(0, -world_rank()).comm);
  EXPECT_EQ(reversed.rank(), world_size() - 1 - world_rank());
  factorize(reversed);

  std::array<int, 2> sides{};
  const std::array<int, 2> periodic{1, 0};
  MPI_Comm torus = MPI_COMM_NULL;
  MPI_Dims_create(world_size(), 2, sides.data());
  MPI_Cart_create(MPI_COMM_WORLD, 2, sides.data(), periodic.data(), 1, &torus);
  factorize(context_on(torus));
  MPI_Comm_free(&torus);
}

TEST_F(Communicators, MayOverlapAndEndInAnyOrder) {
  const int row = world_rank() / 2;
  const int column = world_rank() % 2;
  std::optional alone = context_on(MPI_COMM_SELF);
  std::optional along_row = context_on(Split(row).comm);
  const Context along_column = context_on(Split(column).comm);
  std::optional all = context_on(MPI_COMM_WORLD);

  Matrix<double> kept = scaled_minima(*along_row, 2 + row);
  factorize(*alone, 10 + world_rank());
  alone.reset();
  factorize(*all);
  along_row.reset();
  factorize(along_column, 5 + column);
  all.reset();
  expect_log_det(lu(std::move(kept)).log_det(), 2 + row);
}

TEST_F(Communicators, NeedNothingOfTheRanksOutside) {
  const Split others(world_rank() == 0 ? MPI_UNDEFINED : 1);
  if (world_rank() == 0) {
    EXPECT_TRUE(fails_with([&] { context_on(others.comm); }, ErrorKind::invalid_argument, {}, "NULL"));
  } else {
    factorize(context_on(others.comm));
  }
  // Rank 0 is here all the while.
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST_F(Communicators, LetDisjointGroupsWorkAtTheSameTime) {
  const int group = world_rank() % 2;
  const Context ours = context_on(Split(group).comm);
  // No rank leaves this call until all have entered it. Each holds a tile.
  bool met = false;
  Matrix<double>(ours, order, order).fill_tiles([&](Position, HostArray<double> values) {
    if (!std::exchange(met, true)) MPI_Barrier(MPI_COMM_WORLD);
    std::fill_n(values.data, values.rows * values.cols, 0);
  });
  EXPECT_TRUE(met);
  for (int round = 0; round < 4; ++round) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (round == group) {
      fail_to_factorize(ours);
    } else {
      factorize(ours, 2 + group);
    }
  }
}

TEST_F(Communicators, KeepTheirMessagesAndErrorHandler) {
  const Split hosts(0);
  MPI_Comm_set_errhandler(hosts.comm, MPI_ERRORS_RETURN);
  const int next = (world_rank() + 1) % world_size();
  const int sent = 100 + next;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(&sent, 1, MPI_INT, next, 0, hosts.comm, &request);

  factorize(context_on(hosts.comm));

  int received = 0;
  MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, hosts.comm, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, 100 + world_rank());
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(hosts.comm, &handler);
  EXPECT_EQ(handler, MPI_ERRORS_RETURN);
  MPI_Errhandler_free(&handler);
}

TEST_F(Communicators, OfTwoGroupsAreRefused) {
  if (world_size() == 1) GTEST_SKIP() << "an intercommunicator takes two ranks";
  const int group = world_rank() % 2;
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Intercomm_create(Split(group).comm, 0, MPI_COMM_WORLD, 1 - group, 0, &between);
  EXPECT_TRUE(fails_with([&] { context_on(between); }, ErrorKind::invalid_argument, {}, "intercommunicator"));
  MPI_Comm_free(&between);
}

}  // namespace
}  // namespace tessera::test

// Who starts and ends MPI, and which threads call it.
#include <gtest/gtest.h>

#include <barrier>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <thread>

#include "tests/guest/work.hpp"

namespace tessera::test {
namespace {

bool mpi_has_ended() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

// GoogleTest has given its verdict by the time that exit handlers run.
void require_at_exit(bool condition, const char* complaint) {
  if (condition) return;
  std::fprintf(stderr, "%s\n", complaint);
  std::_Exit(1);
}

// Made before main, so destroyed after every exit handler that main's calls register.
std::optional<Matrix<double>> global_matrix;

TEST(Mpi, IsStartedAndEndedForAHostWithoutIt) {
  // Handlers run in reverse, so this one comes after Tessera's.
  std::atexit([] { require_at_exit(mpi_has_ended(), "MPI was not finalized"); });
  factorize(context_on(MPI_COMM_WORLD));
  EXPECT_FALSE(mpi_has_ended());
  global_matrix = scaled_minima(context_on(MPI_COMM_WORLD), 2);
  expect_log_det(lu(global_matrix->clone()).log_det(), 2);
}

TEST(Mpi, IsLeftToAHostThatStartedIt) {
  MPI_Init(nullptr, nullptr);
  std::atexit([] {
    require_at_exit(!mpi_has_ended(), "the host's MPI was finalized");
    MPI_Finalize();
  });
  factorize(context_on(MPI_COMM_WORLD));
  int level = MPI_THREAD_MULTIPLE;
  MPI_Query_thread(&level);
  EXPECT_EQ(level, MPI_THREAD_SINGLE);
  EXPECT_EQ(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
}

TEST(Mpi, MayEndBeforeAContext) {
  MPI_Init(nullptr, nullptr);
  const Context on = context_on(MPI_COMM_WORLD);
  const Lu<double> factors = lu(scaled_minima(on, 2));
  expect_log_det(factors.log_det(), 2);
  MPI_Finalize();

  const auto is_refused = [](const std::function<void()>& call) {
    return fails_with(call, ErrorKind::invalid_argument, {}, "finalized");
  };
  EXPECT_TRUE(is_refused([&] { static_cast<void>(factors.inverse()); }));
  EXPECT_TRUE(is_refused([&] { scaled_minima(on, 2); }));
  EXPECT_TRUE(is_refused([] { context_on(MPI_COMM_WORLD); }));
}

TEST(Mpi, ServesTwoThreadsWithAContextEach) {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  ASSERT_EQ(level, MPI_THREAD_MULTIPLE);
  std::barrier together(2);
  const auto work = [&](MPI_Comm comm, double scale) {
    {
      together.arrive_and_wait();
      const Context on = context_on(comm);
      together.arrive_and_wait();
      use_every_library(on);
      for (int round = 0; round < 5; ++round) factorize(on, scale);
    }
    // Out of step, so that one thread starts the workers while the other is stopping them.
    for (int round = 0; round < (device() == Device::gpu ? 5 : 50); ++round) {
      const Context on = context_on(comm);
      if (round % static_cast<int>(scale) == 0) factorize(on, scale);
    }
  };
  MPI_Comm second = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &second);
  std::thread other(work, second, 3);
  work(MPI_COMM_WORLD, 2);
  other.join();
  MPI_Comm_free(&second);
  MPI_Finalize();
}

}  // namespace
}  // namespace tessera::test

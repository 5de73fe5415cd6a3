#include <gmock/gmock.h>

#include <cstdlib>
#include <optional>
#include <semaphore>
#include <thread>

#include "tests/guest/work.hpp"
#include "tests/launch/fake_gpu_libraries.hpp"

namespace tessera::test {
namespace {

// Ranks that take each other for nodes with a GPU each.
class OnNodes : public testing::Test {
 protected:
  void SetUp() override {
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
    fakes.host = world_rank();
  }
  void TearDown() override { MPI_Finalize(); }

  static void expect_a_fallback_that_is_said_once(Transport wanted, const std::string& cause) {
    testing::internal::CaptureStderr();
    for (int context = 0; context < 2; ++context) {
      const Context on(MPI_COMM_WORLD, {.tile = tile, .transport = wanted});
      factorize(on);
      EXPECT_EQ(on.transport(), Transport::host);
      EXPECT_EQ(on.statistics().bytes_sent_from_gpus, 0);
      EXPECT_THAT(check_up(on).problems, testing::Contains(testing::HasSubstr(cause)));
    }
    const std::string said = testing::internal::GetCapturedStderr();
    EXPECT_EQ(said.find(cause) != std::string::npos, world_rank() == 0) << said;
    EXPECT_EQ(said.find(cause), said.rfind(cause)) << said;
  }
};

using Nccl = OnNodes;

TEST_F(Nccl, FallsBackWhenAConnectionFails) {
  fakes.nccl_cannot_connect = world_rank() == 1;
  expect_a_fallback_that_is_said_once(Transport::automatic, "NCCL could not connect: on rank 1");
  EXPECT_TRUE(fails_with([] { Context(MPI_COMM_WORLD, {.transport = Transport::nccl}); }, ErrorKind::device));
}

TEST_F(Nccl, FallsBackWhenARankNeverConnects) {
  setenv("TESSERA_CONNECT_TIMEOUT", "2", 1);
  fakes.nccl_never_connects = world_rank() == 2;
  expect_a_fallback_that_is_said_once(Transport::automatic, "had no connection after 2 s");
}

TEST_F(Nccl, EndsWithoutWaitingForOtherRanks) {
  std::optional<Context> on = context_on(MPI_COMM_WORLD);
  EXPECT_EQ(on->transport(), Transport::nccl);
  factorize(*on);
  fakes.nccl_waits_to_destroy = true;
  if (world_rank() == 0) on.reset();
  MPI_Barrier(MPI_COMM_WORLD);
  fakes.nccl_waits_to_destroy = false;
}

TEST_F(Nccl, ServesOneContextAtATime) {
  const Context first = context_on(MPI_COMM_WORLD);
  const Context second = context_on(MPI_COMM_WORLD);
  std::binary_semaphore first_is_in_a_call(0);
  std::binary_semaphore second_is_done(0);
  std::thread other([&] {
    Matrix<double>(first, tile, tile * first.ranks()).fill_tiles([&](auto /*corner*/, auto /*entries*/) {
      first_is_in_a_call.release();
      second_is_done.acquire();
    });
  });
  first_is_in_a_call.acquire();
  const int sends = fakes.nccl_sends;
  factorize(second);
  EXPECT_EQ(fakes.nccl_sends, sends);
  second_is_done.release();
  other.join();
  MPI_Barrier(MPI_COMM_WORLD);
  factorize(second);
  EXPECT_GT(fakes.nccl_sends, sends);
}

TEST_F(Nccl, JoinsOnlyTheRanksOfTheGrid) {
  fakes.host = world_rank() / 2;
  const Context on = context_on(MPI_COMM_WORLD);
  EXPECT_EQ(on.grid_ranks(), (std::vector{0, 2}));
  EXPECT_EQ(on.transport(), Transport::nccl);
  use_every_library(on);
  EXPECT_EQ(check_up(on).ranks[1].transport, Transport::host);
  EXPECT_EQ(fakes.nccl_sends > 0, world_rank() != 1);
}

using CudaAwareMpi = OnNodes;

TEST_F(CudaAwareMpi, GetsGpuMemoryOnlyWithAContext) {
  fakes.mpi_is_cuda_aware = true;
  const Context on(MPI_COMM_WORLD, {.tile = tile, .transport = Transport::mpi});
  factorize(on);
  EXPECT_GT(on.statistics().bytes_sent_from_gpus, 0);
  EXPECT_EQ(fakes.mpi_calls_without_context, 0);
}

TEST_F(CudaAwareMpi, FallsBackWhenItRefusesGpuMemory) {
  fakes.mpi_is_cuda_aware = true;
  fakes.mpi_refuses_gpu_memory = world_rank() == 1;
  expect_a_fallback_that_is_said_once(Transport::mpi, "MPI could not send from GPU to GPU: on rank 1");
}

TEST(Driver, MayLackCudaStreamGetDevice) {
  fakes.driver_is_old = true;
  fakes.gpus_too_old_before_the_real_one = 11;
  factorize(context_on(MPI_COMM_WORLD));
  EXPECT_EQ(fakes.device_of_last_pool, 11);
}

TEST(Gpu, MayBeTooOld) {
  fakes.capability = 7;
  EXPECT_TRUE(fails_with([] { context_on(MPI_COMM_WORLD); }, ErrorKind::device, {}, "compute capability"));
  const Context on(MPI_COMM_WORLD);
  EXPECT_EQ(on.device(), Device::cpu);
  EXPECT_THAT(check_up(on).problems, testing::Contains(testing::HasSubstr("need a newer kind")));
}

TEST(Gpu, MayHaveANumberBeyondStarpus) {
  fakes.gpus_too_old_before_the_real_one = 64;
  EXPECT_TRUE(fails_with([] { context_on(MPI_COMM_WORLD); }, ErrorKind::device, {}, "CUDA_VISIBLE_DEVICES"));
}

TEST(Gpu, IsNotChosenByStarpusVariables) {
  setenv("STARPU_WORKERS_CUDAID", "0", 1);
  fakes.gpus_too_old_before_the_real_one = 3;
  const Context on = context_on(MPI_COMM_WORLD);
  factorize(on);
  EXPECT_EQ(gpus_of(on), std::vector{3});
}

}  // namespace
}  // namespace tessera::test

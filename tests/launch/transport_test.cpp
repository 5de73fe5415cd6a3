#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>
#include <thread>

#include "runtime/comm/byte_count.hpp"
#include "runtime/comm/connect.hpp"
#include "runtime/comm/control_channel.hpp"
#include "runtime/comm/cuda_aware_mpi.hpp"
#include "runtime/comm/gpu_route.hpp"
#include "tests/guest/work.hpp"

// NOLINTBEGIN(readability-identifier-naming): MPI's profiling interface lets a program replace its functions
namespace {
int probes = 0;
int highest_tag = 0;
}  // namespace

int MPI_Improbe(int source, int tag, MPI_Comm comm, int* flag, MPI_Message* message, MPI_Status* status) {
  ++probes;
  return PMPI_Improbe(source, tag, comm, flag, message, status);
}

int MPI_Issend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request* request) {
  highest_tag = std::max(highest_tag, tag);
  return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}
// NOLINTEND(readability-identifier-naming)

namespace tessera::detail {
namespace {

using test::context;
using test::fails_with;

TEST(MpiTransport, NeverProbesAndReusesItsTags) {
  for (int round = 0; round < 100; ++round) test::factorize(context());
  EXPECT_EQ(probes, 0);
  EXPECT_LT(highest_tag, 100);
}

TEST(ByteCount, DescribesMoreThanAnIntCanCount) {
  constexpr Index bytes = (Index{17} << 30) + 12;
  const ByteCount huge(bytes);
  MPI_Count size = 0;
  MPI_Type_size_x(huge.type(), &size);
  EXPECT_EQ(huge.count() * size, bytes);

  std::vector<char> sent(107);
  std::iota(sent.begin(), sent.end(), 1);
  std::vector<char> received(sent.size());
  const ByteCount in_chunks(std::ssize(sent), 10);
  MPI_Sendrecv(sent.data(), in_chunks.count(), in_chunks.type(), 0, 0, received.data(), in_chunks.count(),
               in_chunks.type(), 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
}

TEST(ControlChannel, LosesNothingInLongBatchesOrBetweenCalls) {
  constexpr Index messages = 1000;
  const Communicator comm(MPI_COMM_WORLD);
  ControlChannel channel(comm.handle());
  std::vector<Index> heard;
  const auto read = [&] {
    channel.read([&](int, const ControlMessage& message) { heard.push_back(message.number); });
  };
  read();
  for (Index number = 0; number < messages; ++number)
    channel.tell((comm.rank() + 1) % comm.size(), {ControlMessage::Says::offer, number, 0});
  channel.flush();
  for (; std::ssize(heard) < messages / 2; std::this_thread::yield()) read();
  channel.close();
  for (; std::ssize(heard) < messages; std::this_thread::yield()) read();
  std::ranges::sort(heard);
  std::vector<Index> expected(messages);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(heard, expected);
}

TEST(Connecting, FailsOnAllRanksAtOnceWhereItFailsOnOne) {
  const Communicator comm(MPI_COMM_WORLD);
  const auto fails_on_the_last = [&] {
    if (comm.rank() == comm.size() - 1) throw Error(ErrorKind::device, "no route");
    return false;
  };
  EXPECT_TRUE(fails_with([&] { connect_together(comm, fails_on_the_last); }, ErrorKind::device, {},
                         "on rank " + std::to_string(comm.size() - 1) + ", no route"));
}

TEST(Connecting, WaitsForTheSlowestUntilTimeIsUp) {
  const Communicator comm(MPI_COMM_WORLD);
  int asked = 0;
  connect_together(comm, [&] { return ++asked > 3 * comm.rank(); });
  EXPECT_EQ(asked, 3 * comm.rank() + 1);
  setenv("TESSERA_CONNECT_TIMEOUT", "1", 1);
  EXPECT_TRUE(fails_with([&] { connect_together(comm, [&] { return comm.rank() > 0; }); }, ErrorKind::device,
                         {}, "rank 0 had no connection after 1 s"));
  unsetenv("TESSERA_CONNECT_TIMEOUT");
}

TEST(NcclTurn, IsTakenOnAllRanksOrOnNone) {
  const Communicator world(MPI_COMM_WORLD);
  const Communicator alone(MPI_COMM_SELF);
  std::unique_lock<std::mutex> of_another_context;
  if (world.rank() == 0) of_another_context = try_to_take_nccl(alone);
  EXPECT_FALSE(try_to_take_nccl(world));
  of_another_context = {};
  EXPECT_TRUE(try_to_take_nccl(world));
}

TEST(Ucx, CopiesFromGpusUnlessItsListOfTransportsForbidsIt) {
  for (const char* list : {"", "all", "rc,sm,cuda", "rc,cuda_copy,cuda_ipc", "^ud", "^cuda_ipc"})
    EXPECT_TRUE(lets_ucx_copy_from_gpus(list)) << list;
  for (const char* list : {"rc,sm,self", "tcp,cuda_ipc", "^cuda", "^ud,cuda_copy"})
    EXPECT_FALSE(lets_ucx_copy_from_gpus(list)) << list;
}

TEST(HostTransport, SendsNothingFromGpus) {
  const Options options{.device = test::device(),
                        .tile = test::tile,
                        .transport = Transport::host,
                        .grid_ranks = test::grid_ranks()};
  const Context on(MPI_COMM_WORLD, options);
  test::factorize(on);
  EXPECT_EQ(on.transport(), Transport::host);
  EXPECT_EQ(on.statistics().bytes_sent > 0, on.ranks() > 1);
  EXPECT_EQ(on.statistics().bytes_sent_from_gpus, 0);
}

TEST(HostTransport, MayBeNamedInOneRanksEnvironment) {
  if (test::device() != Device::gpu) GTEST_SKIP() << "on CPUs all tiles are in host memory";
  const auto with = [](const char* name) {
    if (test::world_rank() == 0) setenv("TESSERA_TRANSPORT", name, 1);
    return Context(MPI_COMM_WORLD, {.device = Device::gpu}).transport();
  };
  EXPECT_EQ(with("host"), Transport::host);
  EXPECT_TRUE(fails_with([&] { with("ucx"); }, ErrorKind::invalid_argument, {}, "TESSERA_TRANSPORT"));
  unsetenv("TESSERA_TRANSPORT");
}

}  // namespace
}  // namespace tessera::detail

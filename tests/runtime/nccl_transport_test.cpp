// The protocol that orders NCCL's transfers, on a link that is as strict and needs no GPU.
#include "runtime/comm/nccl_transport.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <thread>

#include "api/call.hpp"
#include "runtime/comm/send_queue.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::detail {
namespace {

// A round of synchronous transfers at a time, all with one tag: ranks whose rounds differ hang, or mix up
// values.
class StrictLink final : public Link {
 public:
  explicit StrictLink(MPI_Comm comm) : comm_(comm) {}

  void start(std::vector<Transfer*> round, std::function<void()> done) override {
    EXPECT_TRUE(requests_.empty());
    done_ = std::move(done);
    for (const Transfer* next : round) {
      MPI_Request* request = &requests_.emplace_back();
      next->outgoing ? MPI_Issend(next->address, 1, MPI_INT64_T, next->peer, 0, comm_.handle(), request)
                     : MPI_Irecv(next->address, 1, MPI_INT64_T, next->peer, 0, comm_.handle(), request);
    }
  }

  void progress() {
    if (requests_.empty()) return;
    int ended = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &ended, MPI_STATUSES_IGNORE);
    if (ended == 0) return;
    requests_.clear();
    done_();
  }

 private:
  Communicator comm_;
  std::vector<MPI_Request> requests_;
  std::function<void()> done_;
};

// Message number `order` holds that number. The senders finish computing them in a random order.
class RandomTraffic {
 public:
  static constexpr Index messages = 400;

  RandomTraffic(const Communicator& comm, Index last_before_failure)
      : comm_(&comm),
        link_(new StrictLink(comm.handle())),
        nccl_(comm, std::unique_ptr<Link>(link_), pending_, status_,
              std::bind_front(&RandomTraffic::finish, this)),
        last_before_failure_(last_before_failure) {
    status_.skip_after(last_before_failure);
  }

  void run() {
    std::mt19937 same_on_all_ranks(7);
    for (Index order = 1; order <= messages; ++order) {
      const auto from = static_cast<int>(same_on_all_ranks() % comm_->size());
      const auto to =
          static_cast<int>((from + 1 + same_on_all_ranks() % (comm_->size() - 1)) % comm_->size());
      if (from == comm_->rank() || to == comm_->rank()) post(order, from, to);
      if (order % (7 + comm_->rank()) == 0) advance();
    }
    while (unfinished_ > 0) advance();
  }

 private:
  void post(Index order, int from, int to) {
    const bool outgoing = from == comm_->rank();
    Handle handle = buffers_.emplace_back(make_buffer(sizeof(Index), sizeof(Index), false, nullptr)).get();
    const int peer = outgoing ? to : from;
    Transfer transfer{handle, sizeof(Index), {}, peer, numbers_[{peer, outgoing}]++, order, outgoing};
    ++unfinished_;
    if (!outgoing) return nccl_.expect(transfer);
    acquire(handle, {}, Mode::write, [transfer, this](void* address) mutable {
      *static_cast<Index*>(transfer.address = address) = transfer.order;
      computed_.put(transfer);
    });
  }

  void advance() {
    std::ranges::copy(computed_.take_all(), std::back_inserter(held_back_));
    std::ranges::shuffle(held_back_, own_random_);
    for (auto count = own_random_() % 3; count > 0 && !held_back_.empty(); --count, held_back_.pop_back())
      nccl_.send(held_back_.back());
    nccl_.progress();
    link_->progress();
    std::this_thread::yield();
  }

  void finish(const Transfer& transfer, bool empty) {
    EXPECT_EQ(empty, !transfer.outgoing && transfer.order > last_before_failure_);
    if (!empty) {
      EXPECT_EQ(*static_cast<Index*>(transfer.address), transfer.order);
    }
    release(transfer.handle, {});
    --unfinished_;
  }

  const Communicator* comm_;
  PendingCount pending_;
  Status status_;
  StrictLink* link_;
  NcclTransport nccl_;
  Index last_before_failure_;
  std::vector<Buffer> buffers_;
  std::map<std::pair<int, bool>, Index> numbers_;
  Inbox<Transfer> computed_;
  std::vector<Transfer> held_back_;
  std::mt19937 own_random_{static_cast<unsigned>(comm_->rank())};
  Index unfinished_ = 0;
};

TEST(NcclTransport, DeliversWhatBecomesReadyInAnyOrderAndPassesFailuresOn) {
  if (test::context().ranks() == 1) GTEST_SKIP() << "one rank sends nothing";
  for (const Index last_before_failure : {RandomTraffic::messages, RandomTraffic::messages / 2}) {
    collective(test::context(), "test", {},
               [&] { RandomTraffic(Internals::graph(test::context()).comm(), last_before_failure).run(); });
  }
}

TEST(Sequencer, HoldsARoundBackWhileAnUndecidedTransferMayJoinIt) {
  Sequencer<char> sequencer;
  const Index proposed = sequencer.propose();
  const Index decided = sequencer.decide('s', 5);
  EXPECT_TRUE(sequencer.take_round().empty());
  EXPECT_GT(sequencer.decide('t', 0), decided);
  sequencer.learn('r', proposed, decided);
  EXPECT_EQ(sequencer.take_round(), (std::set{'r', 's'}));
  EXPECT_EQ(sequencer.take_round(), std::set{'t'});
  EXPECT_GT(sequencer.propose(), decided + 1);
}

TEST(SendQueue, LetsTheNextPanelOvertakeAndNeverHoldsBackTheEarliest) {
  constexpr Index large = 1 << 20;
  SendQueue<Index> queue(1);
  const auto push = [&](Index sequence, Priority priority) {
    queue.push({0, priority, sequence, large}, sequence);
  };
  push(2, {9});
  push(3, {5});
  push(4, {4});
  EXPECT_EQ(queue.pop(), 4);
  EXPECT_EQ(queue.pop(), 2);
  EXPECT_EQ(queue.pop(), std::nullopt);
  push(5, critical(7));
  EXPECT_EQ(queue.pop(), 5);
  for (const Index arrived : {2, 4, 5}) queue.finish(arrived);
  EXPECT_EQ(queue.pop(), 3);
}

}  // namespace
}  // namespace tessera::detail

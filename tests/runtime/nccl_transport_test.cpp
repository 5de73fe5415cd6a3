// The protocol that orders NCCL's transfers, on a link that is as strict and needs no GPU.
#include "runtime/comm/nccl_transport.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <thread>

#include "api/call.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::detail {
namespace {

// One synchronous transfer at a time, all with one tag: ranks in different orders hang, or mix up values.
class StrictLink final : public Link {
 public:
  explicit StrictLink(MPI_Comm comm) : comm_(comm, [] {}) {}

  void enqueue(Transfer& transfer, std::function<void()> done) override {
    queue_.emplace_back(&transfer, std::move(done));
  }

  void progress() {
    if (queue_.empty()) return;
    const Transfer& next = *queue_.front().first;
    if (request_ == MPI_REQUEST_NULL) {
      next.outgoing ? MPI_Issend(next.address, 1, MPI_INT64_T, next.peer, 0, comm_.handle(), &request_)
                    : MPI_Irecv(next.address, 1, MPI_INT64_T, next.peer, 0, comm_.handle(), &request_);
    }
    int ended = 0;
    MPI_Test(&request_, &ended, MPI_STATUS_IGNORE);
    if (ended == 0) return;
    queue_.front().second();
    queue_.pop_front();
  }

 private:
  Communicator comm_;
  std::deque<std::pair<Transfer*, std::function<void()>>> queue_;
  MPI_Request request_ = MPI_REQUEST_NULL;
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
    if (outgoing) {
      acquire(handle, {}, Mode::write, [=, this](void* address) {
        *static_cast<Index*>(address) = order;
        computed_.put(handle);
      });
    }
    ++unfinished_;
    nccl_.post({handle, sizeof(Index), {}, outgoing ? to : from, order, outgoing});
  }

  void advance() {
    std::ranges::copy(computed_.take_all(), std::back_inserter(held_back_));
    std::ranges::shuffle(held_back_, own_random_);
    for (auto count = own_random_() % 3; count > 0 && !held_back_.empty(); --count, held_back_.pop_back())
      release(held_back_.back(), {});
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
  Inbox<Handle> computed_;
  std::vector<Handle> held_back_;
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

TEST(Sequencer, HoldsATransferBackWhileAnUndecidedOneMayPrecedeIt) {
  Sequencer sequencer;
  const Index proposed = sequencer.propose(1);
  const Index decided = sequencer.decide(2, 5);
  EXPECT_EQ(sequencer.take_next(), std::nullopt);
  sequencer.learn(1, proposed, decided + 1);
  EXPECT_EQ(sequencer.take_next(), 2);
  EXPECT_EQ(sequencer.take_next(), 1);
  EXPECT_GT(sequencer.propose(3), decided + 1);
}

}  // namespace
}  // namespace tessera::detail

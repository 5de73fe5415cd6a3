#include "runtime/comm/nccl_transport.hpp"

#include <utility>

namespace tessera::detail {

NcclTransport::NcclTransport(const Communicator& comm, std::unique_ptr<Link> link, PendingCount& pending,
                             const Status& status, Finish finish)
    : comm_(comm.handle()),
      pending_(&pending),
      status_(&status),
      finish_(std::move(finish)),
      link_(std::move(link)) {}

void NcclTransport::send(const Transfer& transfer) {
  const Id id{transfer.peer, true, transfer.number};
  const bool empty = status_->skips(transfer.order);
  transfers_.emplace(id, PendingTransfer{transfer, empty});
  tell(id, empty ? Says::empty_offer : Says::offer);
}

void NcclTransport::expect(const Transfer& transfer) {
  const Id id{transfer.peer, false, transfer.number};
  PendingTransfer& expected = transfers_.emplace(id, PendingTransfer{transfer}).first->second;
  if (const auto offer = early_offers_.extract(id)) {
    expected.empty = offer.mapped();
  } else {
    block(transfer.handle);
  }
  acquire(transfer.handle, transfer.location, Mode::write, [this, id, &expected](void* address) {
    expected.address = address;
    pending_->wake_after([&] { acquired_.put(id); });
  });
}

bool NcclTransport::progress() {
  const bool heard = control_.read(std::bind_front(&NcclTransport::heed, this));
  const std::vector<Id> acquired = acquired_.take_all();
  for (const Id& id : acquired) {
    PendingTransfer& incoming = transfers_.at(id);
    incoming.start = Tracer::Clock::now();
    // An empty transfer is agreed on like any other, but takes no place on the link.
    if (!incoming.empty) incoming.proposed = sequencer_.propose();
    tell(id, Says::proposal, incoming.proposed);
  }
  control_.flush();
  return advance_link() || heard || !acquired.empty();
}

bool NcclTransport::advance_link() {
  const bool has_ended = round_has_ended_.exchange(false);
  if (has_ended) {
    for (const Id& id : std::exchange(round_, {})) finish(id);
  }
  if (!round_.empty()) return false;
  round_ = sequencer_.take_round();
  if (round_.empty()) return has_ended;
  std::vector<Transfer*> transfers;
  transfers.reserve(round_.size());
  for (const Id& id : round_) transfers.push_back(&transfers_.at(id));
  link_->start(std::move(transfers), [this] { pending_->wake_after([&] { round_has_ended_ = true; }); });
  return true;
}

void NcclTransport::tell(const Id& id, Says says, Index round) {
  control_.tell(id.peer, {says, id.number, round});
}

void NcclTransport::heed(int peer, const ControlMessage& control) {
  const Id id{peer, control.says == Says::proposal, control.number};
  const auto found = transfers_.find(id);
  if (found == transfers_.end()) {
    early_offers_[id] = control.says == Says::empty_offer;
    return;
  }
  PendingTransfer& transfer = found->second;
  if (control.says == Says::offer || control.says == Says::empty_offer) {
    transfer.empty = control.says == Says::empty_offer;
    return unblock(transfer.handle);
  }
  if (control.says == Says::proposal) {
    tell(id, Says::decision, transfer.empty ? 0 : sequencer_.decide(id, control.value));
  } else if (!transfer.empty) {
    sequencer_.learn(id, transfer.proposed, control.value);
  }
  if (transfer.empty) finish(id);
}

void NcclTransport::finish(const Id& id) {
  const auto ended = transfers_.extract(id);
  finish_(ended.mapped(), ended.mapped().empty && !id.outgoing);
}

}  // namespace tessera::detail

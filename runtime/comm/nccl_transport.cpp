#include "runtime/comm/nccl_transport.hpp"

#include <algorithm>
#include <utility>

namespace tessera::detail {

NcclTransport::NcclTransport(const Communicator& comm, std::unique_ptr<Link> link, PendingCount& pending,
                             const Status& status, Finish finish)
    : comm_(comm.handle(), [] {}),
      pending_(&pending),
      status_(&status),
      finish_(std::move(finish)),
      link_(std::move(link)) {}

// Every note has been read by now, since its transfer could not have ended otherwise.
NcclTransport::~NcclTransport() {
  if (mpi_is_finalized()) return;
  for (SentMessage& sent : sent_) MPI_Wait(&sent.request, MPI_STATUS_IGNORE);
}

void NcclTransport::post(const Transfer& transfer) {
  PendingTransfer& pending =
      pending_transfers_.emplace(transfer.order, PendingTransfer{transfer}).first->second;
  if (const auto offer = early_offers_.extract(pending.order)) {
    pending.empty = offer.mapped();
  } else if (!pending.outgoing) {
    block(pending.handle);
  }
  acquire(pending.handle, pending.location, pending.outgoing ? Mode::read : Mode::write,
          [this, &pending](void* address) {
            pending.address = address;
            pending_->wake_after([&] { acquired_.put(pending.order); });
          });
}

bool NcclTransport::progress() {
  const bool heard = read_control_messages();
  std::vector<Index> acquired = acquired_.take_all();
  std::ranges::sort(acquired);
  for (const Index order : acquired) on_acquired(pending_transfers_.at(order));

  while (const std::optional<Index> next = sequencer_.take_next()) {
    link_->enqueue(pending_transfers_.at(*next),
                   [this, order = *next] { pending_->wake_after([&] { carried_.put(order); }); });
  }
  const std::vector<Index> carried = carried_.take_all();
  for (const Index order : carried) finish(order);

  for (int gone = 1; gone != 0 && !sent_.empty();) {
    MPI_Test(&sent_.front().request, &gone, MPI_STATUS_IGNORE);
    if (gone != 0) sent_.pop_front();
  }
  return heard || !acquired.empty() || !carried.empty();
}

void NcclTransport::tell(const PendingTransfer& pending, Says says, Index stamp) {
  SentMessage& sent = sent_.emplace_back(SentMessage{{says, pending.order, stamp}, MPI_REQUEST_NULL});
  MPI_Isend(&sent.control, sizeof(ControlMessage), MPI_BYTE, pending.peer, 0, comm_.handle(), &sent.request);
}

void NcclTransport::on_acquired(PendingTransfer& pending) {
  pending.start = Tracer::Clock::now();
  if (pending.outgoing) {
    pending.empty = status_->skips(pending.order);
    return tell(pending, pending.empty ? Says::empty_offer : Says::offer);
  }
  // An empty transfer takes the same three notes, but no place on the link.
  if (!pending.empty) pending.proposed = sequencer_.propose(pending.order);
  tell(pending, Says::proposal, pending.proposed);
}

bool NcclTransport::read_control_messages() {
  for (bool any = false;; any = true) {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Improbe(MPI_ANY_SOURCE, 0, comm_.handle(), &found, &message, MPI_STATUS_IGNORE);
    if (found == 0) return any;
    ControlMessage control{};
    MPI_Mrecv(&control, sizeof(ControlMessage), MPI_BYTE, &message, MPI_STATUS_IGNORE);
    heed(control);
  }
}

void NcclTransport::heed(const ControlMessage& control) {
  const auto found = pending_transfers_.find(control.order);
  if (found == pending_transfers_.end()) {
    early_offers_[control.order] = control.says == Says::empty_offer;
    return;
  }
  PendingTransfer& pending = found->second;
  if (control.says == Says::offer || control.says == Says::empty_offer) {
    pending.empty = control.says == Says::empty_offer;
    return unblock(pending.handle);
  }
  if (control.says == Says::proposal) {
    tell(pending, Says::decision, pending.empty ? 0 : sequencer_.decide(pending.order, control.stamp));
  } else if (!pending.empty) {
    sequencer_.learn(pending.order, pending.proposed, control.stamp);
  }
  if (pending.empty) finish(pending.order);
}

void NcclTransport::finish(Index order) {
  const auto pending = pending_transfers_.extract(order);
  finish_(pending.mapped(), pending.mapped().empty && !pending.mapped().outgoing);
}

}  // namespace tessera::detail

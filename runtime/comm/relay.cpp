#include "runtime/comm/relay.hpp"

#include <algorithm>
#include <utility>

namespace tessera::detail {

Relay::Relay(const Communicator& comm, std::unique_ptr<Link> link, Backlog& backlog, const Status& status,
             Finish finish)
    : comm_(comm.handle(), [] {}),
      backlog_(&backlog),
      status_(&status),
      finish_(std::move(finish)),
      link_(std::move(link)) {}

// Every note has been read by now, since its transfer could not have ended otherwise.
Relay::~Relay() {
  if (mpi_is_finalized()) return;
  for (SentNote& sent : sent_) MPI_Wait(&sent.request, MPI_STATUS_IGNORE);
}

void Relay::post(const Transfer& transfer) {
  Leg& leg = legs_.emplace(transfer.order, Leg{transfer}).first->second;
  if (const auto offer = early_offers_.extract(leg.order)) {
    leg.empty = offer.mapped();
  } else if (!leg.outgoing) {
    block(leg.handle);
  }
  acquire(leg.handle, leg.location, leg.outgoing ? Mode::read : Mode::write, [this, &leg](void* address) {
    leg.address = address;
    backlog_->wake_after([&] { acquired_.put(leg.order); });
  });
}

bool Relay::progress() {
  const bool heard = read_notes();
  std::vector<Index> acquired = acquired_.take_all();
  std::ranges::sort(acquired);
  for (const Index order : acquired) on_acquired(legs_.at(order));

  while (const std::optional<Index> next = sequencer_.take_next()) {
    link_->enqueue(legs_.at(*next),
                   [this, order = *next] { backlog_->wake_after([&] { carried_.put(order); }); });
  }
  const std::vector<Index> carried = carried_.take_all();
  for (const Index order : carried) finish(order);

  for (int gone = 1; gone != 0 && !sent_.empty();) {
    MPI_Test(&sent_.front().request, &gone, MPI_STATUS_IGNORE);
    if (gone != 0) sent_.pop_front();
  }
  return heard || !acquired.empty() || !carried.empty();
}

void Relay::tell(const Leg& leg, Says says, Index stamp) {
  SentNote& sent = sent_.emplace_back(SentNote{{says, leg.order, stamp}, MPI_REQUEST_NULL});
  MPI_Isend(&sent.note, sizeof(Note), MPI_BYTE, leg.peer, 0, comm_.handle(), &sent.request);
}

void Relay::on_acquired(Leg& leg) {
  leg.start = Journal::Clock::now();
  if (leg.outgoing) {
    leg.empty = status_->skips(leg.order);
    return tell(leg, leg.empty ? Says::empty_offer : Says::offer);
  }
  // An empty transfer takes the same three notes, but no place on the link.
  if (!leg.empty) leg.proposed = sequencer_.propose(leg.order);
  tell(leg, Says::proposal, leg.proposed);
}

bool Relay::read_notes() {
  for (bool any = false;; any = true) {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Improbe(MPI_ANY_SOURCE, 0, comm_.handle(), &found, &message, MPI_STATUS_IGNORE);
    if (found == 0) return any;
    Note note{};
    MPI_Mrecv(&note, sizeof(Note), MPI_BYTE, &message, MPI_STATUS_IGNORE);
    heed(note);
  }
}

void Relay::heed(const Note& note) {
  const auto found = legs_.find(note.order);
  if (found == legs_.end()) {
    early_offers_[note.order] = note.says == Says::empty_offer;
    return;
  }
  Leg& leg = found->second;
  if (note.says == Says::offer || note.says == Says::empty_offer) {
    leg.empty = note.says == Says::empty_offer;
    return unblock(leg.handle);
  }
  if (note.says == Says::proposal) {
    tell(leg, Says::decision, leg.empty ? 0 : sequencer_.decide(leg.order, note.stamp));
  } else if (!leg.empty) {
    sequencer_.learn(leg.order, leg.proposed, note.stamp);
  }
  if (leg.empty) finish(leg.order);
}

void Relay::finish(Index order) {
  const auto leg = legs_.extract(order);
  finish_(leg.mapped(), leg.mapped().empty && !leg.mapped().outgoing);
}

}  // namespace tessera::detail

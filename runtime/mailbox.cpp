#include "runtime/mailbox.hpp"

#include <algorithm>
#include <string>

namespace tessera::detail {

Mailbox::Mailbox(const Communicator& comm, Backlog& backlog, Status& status, Journal& journal)
    : comm_(comm.handle(), [] {}),
      backlog_(&backlog),
      status_(&status),
      journal_(&journal),
      sent_(static_cast<std::size_t>(comm.size())),
      received_(sent_) {
  int* bound = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
  largest_tag_ = *bound;
}

int Mailbox::next_tag(std::vector<int>& counters, int peer) const {
  int& counter = counters[static_cast<std::size_t>(peer)];
  return std::exchange(counter, counter == largest_tag_ ? 0 : counter + 1);
}

void Mailbox::acquire(const std::shared_ptr<Transfer>& transfer, Mode mode) {
  acquire_on_host(transfer->handle, mode, [this, transfer](void* memory) {
    transfer->memory = memory;
    const std::scoped_lock lock(acquired_mutex_);
    acquired_.push_back(transfer);
    backlog_->wake();
  });
}

void Mailbox::send(Handle handle, Index bytes, int to, Index order) {
  backlog_->add();
  journal_->count_message(bytes);
  acquire(std::make_shared<Transfer>(Transfer{handle, bytes, to, next_tag(sent_, to), order, true}),
          Mode::read);
}

void Mailbox::receive(Handle handle, Index bytes, int from, Index order) {
  backlog_->add();
  const auto transfer =
      std::make_shared<Transfer>(Transfer{handle, bytes, from, next_tag(received_, from), order, false});
  const Key key{from, transfer->tag};
  if (auto early = announced_early_.extract(key)) {
    transfer->message = early.mapped();
  } else {
    block(handle);
    expected_.emplace(key, transfer);
  }
  acquire(transfer, Mode::write);
}

bool Mailbox::progress() {
  if (comm_.size() == 1) return false;
  const bool accepted = accept_announcements();
  const bool started = start_acquired();
  return finish_completed() || accepted || started;
}

bool Mailbox::accept_announcements() {
  for (bool any = false;; any = true) {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_.handle(), &found, &message, &status);
    if (found == 0) return any;
    const Key key{status.MPI_SOURCE, status.MPI_TAG};
    if (auto expected = expected_.extract(key)) {
      expected.mapped()->message = message;
      unblock(expected.mapped()->handle);
    } else {
      announced_early_.emplace(key, message);
    }
  }
}

bool Mailbox::start_acquired() {
  std::vector<std::shared_ptr<Transfer>> ready;
  {
    const std::scoped_lock lock(acquired_mutex_);
    ready.swap(acquired_);
  }
  std::ranges::sort(ready, {}, &Transfer::order);
  for (const auto& transfer : ready) {
    const auto words = static_cast<int>(transfer->bytes / 4);
    MPI_Request& request = requests_.emplace_back();
    transfer->start = Journal::Clock::now();
    if (transfer->outgoing) {
      MPI_Isend(transfer->memory, status_->skips(transfer->order) ? 0 : words, MPI_UINT32_T, transfer->peer,
                transfer->tag, comm_.handle(), &request);
    } else {
      MPI_Imrecv(transfer->memory, words, MPI_UINT32_T, &transfer->message, &request);
    }
    in_flight_.push_back(transfer);
  }
  return !ready.empty();
}

bool Mailbox::finish_completed() {
  if (requests_.empty()) return false;
  int count = 0;
  std::vector<int> completed(requests_.size());
  std::vector<MPI_Status> statuses(requests_.size());
  MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, completed.data(),
               statuses.data());
  for (std::size_t i = 0; std::cmp_less(i, count); ++i) {
    const auto transfer = std::move(in_flight_[static_cast<std::size_t>(completed[i])]);
    if (!transfer->outgoing) {
      int words = 0;
      MPI_Get_count(&statuses[i], MPI_UINT32_T, &words);
      if (words == 0) status_->skip_after(transfer->order);
    } else if (journal_->is_tracing()) {
      journal_->record("send", "to rank " + std::to_string(transfer->peer), transfer->start);
    }
    release_on_host(transfer->handle);
    backlog_->finish();
  }
  std::erase(requests_, MPI_REQUEST_NULL);
  std::erase(in_flight_, nullptr);
  return count > 0;
}

}  // namespace tessera::detail

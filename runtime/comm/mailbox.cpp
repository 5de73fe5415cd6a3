#include "runtime/comm/mailbox.hpp"

#include <algorithm>

namespace tessera::detail {

Mailbox::Mailbox(const Communicator& comm, Backlog& backlog, const Status& status, Finish finish)
    : comm_(comm.handle(), [] {}),
      backlog_(&backlog),
      status_(&status),
      finish_(std::move(finish)),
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

void Mailbox::post(const Transfer& transfer) {
  const auto letter = std::make_shared<Letter>(
      Letter{transfer, next_tag(transfer.outgoing ? sent_ : received_, transfer.peer)});
  if (!transfer.outgoing) {
    const Key key{transfer.peer, letter->tag};
    if (auto early = announced_early_.extract(key)) {
      letter->message = early.mapped();
    } else {
      block(transfer.handle);
      expected_.emplace(key, letter);
    }
  }
  acquire(transfer.handle, transfer.location, transfer.outgoing ? Mode::read : Mode::write,
          [this, letter](void* address) {
            letter->address = address;
            backlog_->wake_after([&] { acquired_.put(letter); });
          });
}

bool Mailbox::progress() {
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
  std::vector<std::shared_ptr<Letter>> ready = acquired_.take_all();
  std::ranges::sort(ready, {}, &Letter::order);
  for (const auto& letter : ready) {
    const auto words = static_cast<int>(letter->bytes / 4);
    MPI_Request& request = requests_.emplace_back();
    letter->start = Journal::Clock::now();
    if (letter->outgoing) {
      MPI_Isend(letter->address, status_->skips(letter->order) ? 0 : words, MPI_UINT32_T, letter->peer,
                letter->tag, comm_.handle(), &request);
    } else {
      MPI_Imrecv(letter->address, words, MPI_UINT32_T, &letter->message, &request);
    }
    in_flight_.push_back(letter);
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
    const auto letter = std::move(in_flight_[static_cast<std::size_t>(completed[i])]);
    int words = 1;
    if (!letter->outgoing) MPI_Get_count(&statuses[i], MPI_UINT32_T, &words);
    finish_(*letter, words == 0);
  }
  std::erase(requests_, MPI_REQUEST_NULL);
  std::erase(in_flight_, nullptr);
  return count > 0;
}

}  // namespace tessera::detail

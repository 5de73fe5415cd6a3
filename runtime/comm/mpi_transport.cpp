#include "runtime/comm/mpi_transport.hpp"

#include <algorithm>

namespace tessera::detail {

MpiTransport::MpiTransport(const Communicator& comm, PendingCount& pending, const Status& status,
                           Finish finish)
    : comm_(comm.handle(), [] {}),
      pending_(&pending),
      status_(&status),
      finish_(std::move(finish)),
      sent_(static_cast<std::size_t>(comm.size())),
      received_(sent_) {
  int* bound = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
  largest_tag_ = *bound;
}

int MpiTransport::next_tag(std::vector<int>& counters, int peer) const {
  int& counter = counters[static_cast<std::size_t>(peer)];
  return std::exchange(counter, counter == largest_tag_ ? 0 : counter + 1);
}

void MpiTransport::post(const Transfer& transfer) {
  const auto message = std::make_shared<Message>(
      Message{transfer, next_tag(transfer.outgoing ? sent_ : received_, transfer.peer)});
  if (!transfer.outgoing) {
    const Key key{transfer.peer, message->tag};
    if (auto early = announced_early_.extract(key)) {
      message->message = early.mapped();
    } else {
      block(transfer.handle);
      expected_.emplace(key, message);
    }
  }
  acquire(transfer.handle, transfer.location, transfer.outgoing ? Mode::read : Mode::write,
          [this, message](void* address) {
            message->address = address;
            pending_->wake_after([&] { acquired_.put(message); });
          });
}

bool MpiTransport::progress() {
  const bool accepted = accept_announcements();
  const bool started = start_acquired();
  return finish_completed() || accepted || started;
}

bool MpiTransport::accept_announcements() {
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

bool MpiTransport::start_acquired() {
  std::vector<std::shared_ptr<Message>> ready = acquired_.take_all();
  std::ranges::sort(ready, {}, &Message::order);
  for (const auto& message : ready) {
    const auto words = static_cast<int>(message->bytes / 4);
    MPI_Request& request = requests_.emplace_back();
    message->start = Tracer::Clock::now();
    if (message->outgoing) {
      MPI_Isend(message->address, status_->skips(message->order) ? 0 : words, MPI_UINT32_T, message->peer,
                message->tag, comm_.handle(), &request);
    } else {
      MPI_Imrecv(message->address, words, MPI_UINT32_T, &message->message, &request);
    }
    in_flight_.push_back(message);
  }
  return !ready.empty();
}

bool MpiTransport::finish_completed() {
  if (requests_.empty()) return false;
  int count = 0;
  std::vector<int> completed(requests_.size());
  std::vector<MPI_Status> statuses(requests_.size());
  MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, completed.data(),
               statuses.data());
  for (std::size_t i = 0; std::cmp_less(i, count); ++i) {
    const auto message = std::move(in_flight_[static_cast<std::size_t>(completed[i])]);
    int words = 1;
    if (!message->outgoing) MPI_Get_count(&statuses[i], MPI_UINT32_T, &words);
    finish_(*message, words == 0);
  }
  std::erase(requests_, MPI_REQUEST_NULL);
  std::erase(in_flight_, nullptr);
  return count > 0;
}

}  // namespace tessera::detail

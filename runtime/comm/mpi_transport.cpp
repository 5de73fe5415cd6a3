#include "runtime/comm/mpi_transport.hpp"

#include <algorithm>

namespace tessera::detail {

MpiTransport::MpiTransport(const Communicator& comm, PendingCount& pending, const Status& status,
                           Finish finish)
    : comm_(comm.handle(), [] {}), pending_(&pending), status_(&status), finish_(std::move(finish)) {
  int* bound = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found);
  largest_tag_ = *bound;
}

int MpiTransport::tag_of(const Transfer& transfer) const {
  return static_cast<int>(transfer.number % (Index{largest_tag_} + 1));
}

// An ordinary send would end as soon as the system had a copy, and nothing could overtake it there.
void MpiTransport::send(const Transfer& transfer) {
  const auto words = static_cast<int>(status_->skips(transfer.order) ? 0 : transfer.bytes / 4);
  MPI_Issend(transfer.address, words, MPI_UINT32_T, transfer.peer, tag_of(transfer), comm_.handle(),
             &requests_.emplace_back());
  in_flight_.push_back(std::make_shared<Message>(Message{transfer}));
}

void MpiTransport::expect(const Transfer& transfer) {
  const auto incoming = std::make_shared<Message>(Message{transfer});
  const Key key{transfer.peer, tag_of(transfer)};
  if (auto early = announced_early_.extract(key)) {
    incoming->message = early.mapped();
  } else {
    block(transfer.handle);
    expected_.emplace(key, incoming);
  }
  acquire(transfer.handle, transfer.location, Mode::write, [this, incoming](void* address) {
    incoming->address = address;
    pending_->wake_after([&] { acquired_.put(incoming); });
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
  const std::vector<std::shared_ptr<Message>> ready = acquired_.take_all();
  for (const auto& incoming : ready) {
    incoming->start = Tracer::Clock::now();
    MPI_Imrecv(incoming->address, static_cast<int>(incoming->bytes / 4), MPI_UINT32_T, &incoming->message,
               &requests_.emplace_back());
    in_flight_.push_back(incoming);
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

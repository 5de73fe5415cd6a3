#include "runtime/comm/mpi_transport.hpp"

#include <algorithm>

#include "runtime/comm/byte_count.hpp"

namespace tessera::detail {

// Every MPI has this many tags.
static_assert(PendingCount::limit < 32767);

void MpiTransport::Message::accept(const ControlMessage& offer) {
  tag = static_cast<int>(offer.value);
  empty = offer.says == ControlMessage::Says::empty_offer;
}

int MpiTransport::take_tag() {
  if (free_tags_.empty()) return ++last_tag_;
  const int tag = free_tags_.back();
  free_tags_.pop_back();
  return tag;
}

void MpiTransport::send(const Transfer& transfer) {
  using enum ControlMessage::Says;
  const Message message{transfer, take_tag(), status_->skips(transfer.order)};
  control_.tell(message.peer, {message.empty ? empty_offer : offer, message.number, message.tag});
  offered_.push_back(std::make_shared<Message>(message));
}

void MpiTransport::expect(const Transfer& transfer) {
  const auto incoming = std::make_shared<Message>(Message{transfer});
  const Key key{transfer.peer, transfer.number};
  if (const auto early = early_offers_.extract(key)) {
    incoming->accept(early.mapped());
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
  // An offer goes ahead of its data, so that the receive is posted by the time that is there.
  control_.flush();
  for (const auto& outgoing : std::exchange(offered_, {})) start(outgoing);
  const bool heard = control_.read(std::bind_front(&MpiTransport::heed, this));
  const std::vector<std::shared_ptr<Message>> acquired = acquired_.take_all();
  for (const auto& incoming : acquired) start(incoming);
  return finish_completed() || heard || !acquired.empty();
}

void MpiTransport::heed(int peer, const ControlMessage& offer) {
  const Key key{peer, offer.number};
  if (const auto expected = expected_.extract(key)) {
    expected.mapped()->accept(offer);
    unblock(expected.mapped()->handle);
  } else {
    early_offers_.emplace(key, offer);
  }
}

// An ordinary send would end as soon as the system had a copy, and nothing could overtake it there.
void MpiTransport::start(const std::shared_ptr<Message>& message) {
  message->start = Tracer::Clock::now();
  const ByteCount bytes(message->empty ? 0 : message->bytes);
  MPI_Request* request = &requests_.emplace_back();
  if (message->outgoing) {
    MPI_Issend(message->address, bytes.count(), bytes.type(), message->peer, message->tag, comm_.handle(),
               request);
  } else {
    MPI_Irecv(message->address, bytes.count(), bytes.type(), message->peer, message->tag, comm_.handle(),
              request);
  }
  in_flight_.push_back(message);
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
    if (message->outgoing) free_tags_.push_back(message->tag);
    finish_(*message, message->empty && !message->outgoing);
  }
  std::erase(requests_, MPI_REQUEST_NULL);
  std::erase(in_flight_, nullptr);
  return count > 0;
}

}  // namespace tessera::detail

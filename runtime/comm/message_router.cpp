#include "runtime/comm/message_router.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tessera::detail {

MessageRouter::MessageRouter(const RankState& rank)
    : rank_(rank),
      mpi_(*rank.comm, *rank.pending, *rank.status, std::bind_front(&MessageRouter::finish, this)),
      route_(choose_gpu_route(*rank.comm, *rank.machine)),
      sent_(static_cast<std::size_t>(rank.comm->size())),
      received_(sent_),
      sends_(rank.machine->tuning.sends_in_flight) {
  if (!route_.is_direct || route_.transport != Transport::nccl) return;
  nccl_ = std::make_unique<NcclTransport>(*rank.comm, std::move(route_.nccl), *rank.pending, *rank.status,
                                          std::bind_front(&MessageRouter::finish, this));
}

// A buffer cannot be evicted while it waits for its other end. Where that could starve the tasks, the
// matrices hardly fit the GPUs anyway, and tiles go through the host.
void MessageRouter::begin_call() {
  traffic_.largest_message = 0;
  if (!route_.is_direct) return;
  const Index room = rank_.machine->gpu_memory;
  const Index on_a_gpu = std::max(rank_.budget->bytes / rank_.machine->gpus_per_rank, room / 2);
  from_gpus_ = rank_.comm->reduce(Reduction::max, on_a_gpu + 2 * rank_.budget->in_flight_limit(0)) <= room;
  if (from_gpus_ && nccl_) {
    nccl_turn_ = try_to_take_nccl(*rank_.comm);
    from_gpus_ = nccl_turn_.owns_lock();
  } else if (from_gpus_) {
    // UCX before 1.19 copies in the context of whichever thread is in MPI, and knows one GPU a process.
    current_gpu_.emplace(rank_.machine->workers->placement().gpus[0].id);
  }
}

void MessageRouter::end_call() {
  mpi_.end_call();
  if (nccl_) nccl_->end_call();
  nccl_turn_ = {};
  current_gpu_.reset();
}

// Ranks outside the grid only hand over and take back what their callers hold.
Location MessageRouter::location_for(const DataHandle& data, int peer) const {
  const Machine& machine = *rank_.machine;
  const bool is_direct = from_gpus_ && data.capacity <= machine.gpu_memory / 16 && machine.is_in_grid(peer) &&
                         machine.is_in_grid(rank_.comm->rank());
  return is_direct ? Location(0) : std::nullopt;
}

Handle MessageRouter::provide_buffer(DataHandle& data) const {
  if (!data.buffer) {
    data.buffer = make_buffer(data.bytes, data.capacity, rank_.machine->on_gpu,
                              data.owner.rank == rank_.comm->rank() ? nullptr : lingering_);
  }
  return data.buffer.get();
}

void MessageRouter::post(DataHandle& data, int from, const Destination& to, Index order) {
  const bool outgoing = from == rank_.comm->rank();
  const int peer = outgoing ? to.owner.rank : from;
  const Location location = location_for(data, peer);
  const Index number = (outgoing ? sent_ : received_)[static_cast<std::size_t>(peer)]++;
  Transfer transfer{provide_buffer(data), data.bytes, location, peer, number, order, outgoing,
                    to.priority,          ++posted_};

  rank_.pending->add();
  traffic_.post(outgoing ? data.bytes : 0, data.capacity);
  if (!outgoing) return takes_nccl(transfer) ? nccl_->expect(transfer) : mpi_.expect(transfer);
  rank_.tracer->count_message(data.bytes, location.has_value());
  acquire(transfer.handle, location, Mode::read, [this, transfer](void* address) mutable {
    transfer.address = address;
    rank_.pending->wake_after([&] { ready_to_send_.put(transfer); });
  });
}

bool MessageRouter::start_sends() {
  for (const Transfer& ready : ready_to_send_.take_all())
    sends_.push({ready.peer, ready.priority, ready.sequence, ready.bytes}, ready);
  bool any = false;
  for (; std::optional<Transfer> next = sends_.pop(); any = true) {
    next->start = Tracer::Clock::now();
    takes_nccl(*next) ? nccl_->send(*next) : mpi_.send(*next);
  }
  return any;
}

void MessageRouter::finish(const Transfer& transfer, bool empty) {
  if (empty) rank_.status->skip_after(transfer.order);
  if (transfer.outgoing) sends_.finish(transfer.sequence);
  traffic_.finish(transfer.outgoing ? transfer.bytes : 0);
  if (rank_.tracer->is_tracing()) {
    rank_.tracer->record(transfer.outgoing ? "send" : "receive",
                         fmt::format("{} rank {}", transfer.outgoing ? "to" : "from", transfer.peer),
                         transfer.start);
  }
  release(transfer.handle, transfer.location);
  rank_.pending->finish();
}

bool MessageRouter::progress() {
  if (rank_.comm->size() == 1) return false;
  const bool started = start_sends();
  const bool over_nccl = nccl_ && nccl_->progress();
  return mpi_.progress() || over_nccl || started;
}

}  // namespace tessera::detail

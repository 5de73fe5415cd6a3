#include "runtime/comm/message_router.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>

#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

// Open MPI and MPICH have this extension where they were built for it, which need not be the MPI that we
// were compiled with.
bool mpi_is_cuda_aware() {
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() != 0;
}

bool each_rank_has_one_gpu_of_its_own(const Communicator& comm, const Placement& placement) {
  const std::vector<std::string> all =
      comm.exchange(placement.gpus.size() == 1 ? placement.host + placement.gpus[0].bus_address : "");
  const std::set<std::string> distinct(all.begin(), all.end());
  return distinct.size() == all.size() && !distinct.contains("");
}

}  // namespace

MessageRouter::MessageRouter(const RankState& rank, Transport wanted)
    : rank_(rank),
      mpi_(*rank.comm, *rank.pending, *rank.status, std::bind_front(&MessageRouter::finish, this)),
      sent_(static_cast<std::size_t>(rank.comm->size())),
      received_(sent_),
      sends_(rank.machine->tuning.sends_in_flight) {
  if (rank.machine->on_gpu) {
    choose_transport(wanted);
  } else if (wanted == Transport::nccl) {
    throw Error(ErrorKind::device, "NCCL joins GPUs, and this run is on CPUs");
  }
}

void MessageRouter::choose_transport(Transport wanted) {
  if (rank_.comm->size() == 1) {
    if (wanted == Transport::nccl) transport_ = wanted;
    return;
  }
  const Placement& placement = rank_.machine->workers->placement();
  if (wanted == Transport::nccl ||
      (wanted == Transport::automatic && each_rank_has_one_gpu_of_its_own(*rank_.comm, placement))) {
    try {
      nccl_ = std::make_unique<NcclTransport>(*rank_.comm, connect_by_nccl(*rank_.comm, placement.gpus[0].id),
                                              *rank_.pending, *rank_.status,
                                              std::bind_front(&MessageRouter::finish, this));
      transport_ = Transport::nccl;
    } catch (const Error&) {
      if (wanted == Transport::nccl) throw;
    }
  }
  reaches_gpus_ = nccl_ || rank_.comm->reduce(Reduction::min, mpi_is_cuda_aware() ? 1 : 0) != 0;
}

// A buffer cannot be evicted while it waits for its other end. Where that could starve the tasks, the
// matrices hardly fit the GPUs anyway, and tiles go through the host.
void MessageRouter::begin_call() {
  traffic_.largest_message = 0;
  if (!reaches_gpus_) return;
  const Index room = rank_.machine->gpu_memory;
  const Index on_a_gpu = std::max(rank_.budget->bytes / rank_.machine->gpus_per_rank, room / 2);
  from_gpus_ = rank_.comm->reduce(Reduction::max, on_a_gpu + 2 * rank_.budget->in_flight_limit(0)) <= room;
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
  Location location;
  if (from_gpus_ && data.capacity <= rank_.machine->gpu_memory / 16)
    location = nccl_ ? 0 : (outgoing ? data.owner : to.owner).gpu % rank_.machine->workers->gpu_count();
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

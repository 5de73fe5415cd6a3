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

MessageRouter::MessageRouter(const Communicator& comm, const Machine& machine, Transport wanted,
                             const MemoryBudget& budget, PendingCount& pending, Status& status,
                             Tracer& tracer)
    : comm_(&comm),
      machine_(&machine),
      budget_(&budget),
      pending_(&pending),
      status_(&status),
      tracer_(&tracer),
      mpi_(comm, pending, status, std::bind_front(&MessageRouter::finish, this)) {
  if (machine.on_gpu) {
    choose_transport(wanted);
  } else if (wanted == Transport::nccl) {
    throw Error(ErrorKind::device, "NCCL joins GPUs, and this run is on CPUs");
  }
}

void MessageRouter::choose_transport(Transport wanted) {
  if (comm_->size() == 1) {
    if (wanted == Transport::nccl) transport_ = wanted;
    return;
  }
  const Placement& placement = machine_->workers->placement();
  if (wanted == Transport::nccl ||
      (wanted == Transport::automatic && each_rank_has_one_gpu_of_its_own(*comm_, placement))) {
    try {
      nccl_ =
          std::make_unique<NcclTransport>(*comm_, connect_by_nccl(*comm_, placement.gpus[0].id), *pending_,
                                          *status_, std::bind_front(&MessageRouter::finish, this));
      transport_ = Transport::nccl;
    } catch (const Error&) {
      if (wanted == Transport::nccl) throw;
    }
  }
  reaches_gpus_ = nccl_ || comm_->reduce(Reduction::min, mpi_is_cuda_aware() ? 1 : 0) != 0;
}

// A buffer cannot be evicted while it waits for its other end. Where that could starve the tasks, the
// matrices hardly fit the GPUs anyway, and tiles go through the host.
void MessageRouter::begin_call() {
  largest_message_ = 0;
  if (!reaches_gpus_) return;
  const Index room = machine_->gpu_memory;
  const Index on_a_gpu = std::max(budget_->bytes / machine_->gpus_per_rank, room / 2);
  from_gpus_ = comm_->reduce(Reduction::max, on_a_gpu + 2 * budget_->in_flight_limit(0)) <= room;
}

Handle MessageRouter::provide_buffer(DataHandle& data) const {
  if (!data.buffer) {
    data.buffer = make_buffer(data.bytes, data.capacity, machine_->on_gpu,
                              data.owner.rank == comm_->rank() ? nullptr : lingering_);
  }
  return data.buffer.get();
}

void MessageRouter::carry(DataHandle& data, int from, Owner to, Index order) {
  const bool outgoing = from == comm_->rank();
  if (!outgoing && to.rank != comm_->rank()) return;
  Location location;
  if (from_gpus_ && data.capacity <= machine_->gpu_memory / 16)
    location = nccl_ ? 0 : (outgoing ? data.owner : to).gpu % machine_->workers->gpu_count();

  pending_->add();
  ++unfinished_;
  largest_message_ = std::max(largest_message_, data.capacity);
  if (outgoing) {
    bytes_to_send_ += data.bytes;
    tracer_->count_message(data.bytes, location.has_value());
  }
  const Transfer transfer{provide_buffer(data),      data.bytes, location,
                          outgoing ? to.rank : from, order,      outgoing};
  if (nccl_ && location) return nccl_->post(transfer);
  mpi_.post(transfer);
}

void MessageRouter::keep_only(DataHandle& data, std::optional<int> rank) {
  if (rank != comm_->rank()) data.buffer.reset();
}

void MessageRouter::finish(const Transfer& transfer, bool empty) {
  if (empty) status_->skip_after(transfer.order);
  if (transfer.outgoing) bytes_to_send_ -= transfer.bytes;
  if (tracer_->is_tracing()) {
    tracer_->record(transfer.outgoing ? "send" : "receive",
                    fmt::format("{} rank {}", transfer.outgoing ? "to" : "from", transfer.peer),
                    transfer.start);
  }
  release(transfer.handle, transfer.location);
  --unfinished_;
  pending_->finish();
}

bool MessageRouter::progress() {
  if (comm_->size() == 1) return false;
  const bool over_nccl = nccl_ && nccl_->progress();
  return mpi_.progress() || over_nccl;
}

// No rank can wait for ever: the one that has submitted least waits only for what all have submitted.
bool MessageRouter::is_congested() const {
  // However small a message is, StarPU takes some 20 kB to keep track of it.
  constexpr Index most_unfinished = 512;
  return unfinished_ > most_unfinished ||
         std::max(bytes_to_send_, lingering_->load()) > budget_->in_flight_limit(largest_message_);
}

}  // namespace tessera::detail

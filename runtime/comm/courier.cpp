#include "runtime/comm/courier.hpp"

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

Courier::Courier(const Communicator& comm, const Machine& machine, Transport wanted,
                 const Reservations& reservations, Backlog& backlog, Status& status, Journal& journal)
    : comm_(&comm),
      machine_(&machine),
      reservations_(&reservations),
      backlog_(&backlog),
      status_(&status),
      journal_(&journal),
      mailbox_(comm, backlog, status, std::bind_front(&Courier::finish, this)) {
  if (machine.on_gpu) {
    choose_transport(wanted);
  } else if (wanted == Transport::nccl) {
    throw Error(ErrorKind::device, "NCCL joins GPUs, and this run is on CPUs");
  }
}

void Courier::choose_transport(Transport wanted) {
  if (comm_->size() == 1) {
    if (wanted == Transport::nccl) transport_ = wanted;
    return;
  }
  const Placement& placement = machine_->workers->placement();
  if (wanted == Transport::nccl ||
      (wanted == Transport::automatic && each_rank_has_one_gpu_of_its_own(*comm_, placement))) {
    try {
      relay_ = std::make_unique<Relay>(*comm_, connect_by_nccl(*comm_, placement.gpus[0].id), *backlog_,
                                       *status_, std::bind_front(&Courier::finish, this));
      transport_ = Transport::nccl;
    } catch (const Error&) {
      if (wanted == Transport::nccl) throw;
    }
  }
  reaches_gpus_ = relay_ || comm_->reduce(Reduction::min, mpi_is_cuda_aware() ? 1 : 0) != 0;
}

// A buffer cannot be evicted while it waits for its other end. Where that could starve the tasks, the
// matrices hardly fit the GPUs anyway, and tiles go through the host.
void Courier::begin_call() {
  largest_message_ = 0;
  if (!reaches_gpus_) return;
  const Index room = machine_->gpu_memory;
  const Index on_a_gpu = std::max(reservations_->bytes / machine_->gpus_per_rank, room / 2);
  from_gpus_ = comm_->reduce(Reduction::max, on_a_gpu + 2 * reservations_->window(0)) <= room;
}

Handle Courier::provide_buffer(Datum& datum) const {
  if (!datum.buffer) {
    datum.buffer = make_buffer(datum.bytes, datum.capacity, machine_->on_gpu,
                               datum.home.rank == comm_->rank() ? nullptr : lingering_);
  }
  return datum.buffer.get();
}

void Courier::carry(Datum& datum, int from, Home to, Index order) {
  const bool outgoing = from == comm_->rank();
  if (!outgoing && to.rank != comm_->rank()) return;
  Location location;
  if (from_gpus_ && datum.capacity <= machine_->gpu_memory / 16)
    location = relay_ ? 0 : (outgoing ? datum.home : to).gpu % machine_->workers->gpu_count();

  backlog_->add();
  ++unfinished_;
  largest_message_ = std::max(largest_message_, datum.capacity);
  if (outgoing) {
    bytes_to_send_ += datum.bytes;
    journal_->count_message(datum.bytes, location.has_value());
  }
  const Transfer transfer{provide_buffer(datum),     datum.bytes, location,
                          outgoing ? to.rank : from, order,       outgoing};
  if (relay_ && location) return relay_->post(transfer);
  mailbox_.post(transfer);
}

void Courier::keep_only(Datum& datum, std::optional<int> rank) {
  if (rank != comm_->rank()) datum.buffer.reset();
}

void Courier::finish(const Transfer& transfer, bool empty) {
  if (empty) status_->skip_after(transfer.order);
  if (transfer.outgoing) bytes_to_send_ -= transfer.bytes;
  if (journal_->is_tracing()) {
    journal_->record(transfer.outgoing ? "send" : "receive",
                     fmt::format("{} rank {}", transfer.outgoing ? "to" : "from", transfer.peer),
                     transfer.start);
  }
  release(transfer.handle, transfer.location);
  --unfinished_;
  backlog_->finish();
}

bool Courier::progress() {
  if (comm_->size() == 1) return false;
  const bool relayed = relay_ && relay_->progress();
  return mailbox_.progress() || relayed;
}

// No rank can wait for ever: the one that has submitted least waits only for what all have submitted.
bool Courier::is_congested() const {
  // However small a message is, StarPU takes some 20 kB to keep track of it.
  constexpr Index most_unfinished = 512;
  return unfinished_ > most_unfinished ||
         std::max(bytes_to_send_, lingering_->load()) > reservations_->window(largest_message_);
}

}  // namespace tessera::detail

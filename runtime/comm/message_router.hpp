// Chooses how each message travels, and keeps submission from running too far ahead of them.
#pragma once

#include <memory>

#include "runtime/comm/mpi_transport.hpp"
#include "runtime/comm/nccl_transport.hpp"
#include "runtime/graph/replicas.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/memory/memory_budget.hpp"

namespace tessera::detail {

class MessageRouter final : public Carrier {
 public:
  // Collective.
  MessageRouter(const Communicator& comm, const Machine& machine, Transport wanted,
                const MemoryBudget& budget, PendingCount& pending, Status& status, Tracer& tracer);

  [[nodiscard]] Transport transport() const { return transport_; }

  // Collective.
  void begin_call();

  void carry(DataHandle& data, int from, Owner to, Index order) override;
  void keep_only(DataHandle& data, std::optional<int> rank) override;

  // This rank's buffer, made on first use.
  Handle provide_buffer(DataHandle& data) const;

  // Returns whether anything happened.
  bool progress();
  [[nodiscard]] bool is_transferring() const { return mpi_.is_transferring(); }

  // Whether so much waits to be sent, or to be freed, that submitting more would only take memory.
  [[nodiscard]] bool is_congested() const;

 private:
  void choose_transport(Transport wanted);
  void finish(const Transfer& transfer, bool empty);

  const Communicator* comm_;
  const Machine* machine_;
  const MemoryBudget* budget_;
  PendingCount* pending_;
  Status* status_;
  Tracer* tracer_;
  MpiTransport mpi_;
  std::unique_ptr<NcclTransport> nccl_;
  Transport transport_ = Transport::mpi;
  bool reaches_gpus_ = false;
  bool from_gpus_ = false;  // in this call
  Index largest_message_ = 0;
  Index bytes_to_send_ = 0;
  Index unfinished_ = 0;
  Lingering lingering_ = std::make_shared<std::atomic<Index>>(0);
};

}  // namespace tessera::detail

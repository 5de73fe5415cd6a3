// Chooses when and how each message travels.
#pragma once

#include <memory>
#include <vector>

#include "runtime/comm/mpi_transport.hpp"
#include "runtime/comm/nccl_transport.hpp"
#include "runtime/comm/send_queue.hpp"
#include "runtime/graph/executor.hpp"
#include "runtime/graph/rank_state.hpp"

namespace tessera::detail {

class MessageRouter {
 public:
  // Collective.
  MessageRouter(const RankState& rank, Transport wanted);

  [[nodiscard]] Transport transport() const { return transport_; }

  // Collective.
  void begin_call();

  // This rank is one of the message's ends.
  void post(DataHandle& data, int from, const Destination& to, Index order);

  // This rank's buffer, made on first use.
  Handle provide_buffer(DataHandle& data) const;

  // Returns whether anything happened.
  bool progress();
  [[nodiscard]] bool is_transferring() const { return mpi_.is_transferring(); }

  // Whether so much waits to be sent, or to be freed, that submitting more would only take memory.
  [[nodiscard]] bool is_congested() const { return rank_.budget->is_exceeded_by(traffic_, *lingering_); }

 private:
  void choose_transport(Transport wanted);
  [[nodiscard]] bool takes_nccl(const Transfer& transfer) const { return nccl_ && transfer.location; }
  bool start_sends();
  void finish(const Transfer& transfer, bool empty);

  RankState rank_;
  MpiTransport mpi_;
  std::unique_ptr<NcclTransport> nccl_;
  Transport transport_ = Transport::mpi;
  bool reaches_gpus_ = false;
  bool from_gpus_ = false;  // in this call
  std::vector<Index> sent_;
  std::vector<Index> received_;
  Index posted_ = 0;
  Inbox<Transfer> ready_to_send_;
  SendQueue<Transfer> sends_;
  Traffic traffic_;
  Lingering lingering_ = std::make_shared<std::atomic<Index>>(0);
};

}  // namespace tessera::detail

// Chooses when and how each message travels.
#pragma once

#include <memory>
#include <vector>

#include "runtime/comm/gpu_route.hpp"
#include "runtime/comm/mpi_transport.hpp"
#include "runtime/comm/nccl_transport.hpp"
#include "runtime/comm/send_queue.hpp"
#include "runtime/graph/executor.hpp"
#include "runtime/graph/rank_state.hpp"
#include "runtime/machine/current_gpu.hpp"

namespace tessera::detail {

class MessageRouter {
 public:
  // Collective.
  explicit MessageRouter(const RankState& rank);

  [[nodiscard]] const GpuRoute& route() const { return route_; }

  // Collective.
  void begin_call();
  void end_call();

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
  [[nodiscard]] Location location_for(const DataHandle& data, int peer) const;
  [[nodiscard]] bool takes_nccl(const Transfer& transfer) const { return nccl_ && transfer.location; }
  bool start_sends();
  void finish(const Transfer& transfer, bool empty);

  RankState rank_;
  MpiTransport mpi_;
  GpuRoute route_;
  std::unique_ptr<NcclTransport> nccl_;
  bool from_gpus_ = false;  // in this call, as are the next two
  std::unique_lock<std::mutex> nccl_turn_;
  std::optional<CurrentGpu> current_gpu_;
  std::vector<Index> sent_;
  std::vector<Index> received_;
  Index posted_ = 0;
  Inbox<Transfer> ready_to_send_;
  SendQueue<Transfer> sends_;
  Traffic traffic_;
  Lingering lingering_ = std::make_shared<std::atomic<Index>>(0);
};

}  // namespace tessera::detail

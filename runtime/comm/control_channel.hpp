// The short messages by which a transport's two ends agree on a transfer.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <vector>

#include <utility>
#include "tessera/types.hpp"

namespace tessera::detail {

struct ControlMessage {
  enum class Says : std::int32_t { offer, empty_offer, proposal, decision };

  Says says;
  Index number;  // of the transfer
  Index value;
};

// They travel in one batch for each peer, into receives that are already posted. Probing for them would be
// legal, but fails in several versions of Cray's MPICH and libfabric.
class ControlChannel {
 public:
  static constexpr int tag = 0;

  explicit ControlChannel(MPI_Comm comm) : comm_(comm) {}
  ControlChannel(const ControlChannel&) = delete;
  ControlChannel& operator=(const ControlChannel&) = delete;
  ~ControlChannel() { close(); }

  void tell(int peer, const ControlMessage& message) { unsent_[peer].push_back(message); }
  void flush();

  // Returns whether anything had arrived.
  bool read(const std::function<void(int peer, const ControlMessage&)>& heed);

  // Once all transfers have ended. Leaves no request for MPI_Finalize to find, until the next `read`.
  void close();

 private:
  static constexpr std::size_t largest_batch = 64;

  struct Batch {
    std::vector<ControlMessage> messages;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void post_receive(Batch& batch);
  void unpack(Batch& batch, const MPI_Status& status);

  MPI_Comm comm_;
  std::map<int, std::vector<ControlMessage>> unsent_;
  std::deque<Batch> sent_;
  std::array<Batch, 8> receives_;
  std::size_t oldest_ = 0;
  std::vector<std::pair<int, ControlMessage>> unread_;
};

}  // namespace tessera::detail

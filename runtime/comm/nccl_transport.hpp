// Moves buffers over a link that needs one order of transfers, such as NCCL, in step with the tasks.
#pragma once

#include <mpi.h>

#include <deque>
#include <map>
#include <memory>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/link.hpp"
#include "runtime/comm/sequencer.hpp"
#include "runtime/graph/pending_count.hpp"
#include "runtime/graph/status.hpp"

namespace tessera::detail {

// In the order of submission, an urgent panel would queue behind tiles that are not computed yet. So a
// transfer gets its place only once both ends have their buffers, by three short MPI messages. Nothing on the
// link then waits for a task or for a message in the MpiTransport, so neither can deadlock with it.
class NcclTransport {
 public:
  NcclTransport(const Communicator& comm, std::unique_ptr<Link> link, PendingCount& pending,
                const Status& status, Finish finish);
  NcclTransport(const NcclTransport&) = delete;
  NcclTransport& operator=(const NcclTransport&) = delete;
  ~NcclTransport();

  // As for a MpiTransport.
  void post(const Transfer& transfer);
  bool progress();

 private:
  enum class Says : Index { offer, empty_offer, proposal, decision };
  struct ControlMessage {
    Says says;
    Index order;
    Index stamp;
  };
  struct SentMessage {
    ControlMessage control;
    MPI_Request request;
  };
  struct PendingTransfer : Transfer {
    bool empty = false;
    Index proposed = 0;
  };

  void tell(const PendingTransfer& pending, Says says, Index stamp = 0);
  bool read_control_messages();
  void heed(const ControlMessage& control);
  void on_acquired(PendingTransfer& pending);
  void finish(Index order);

  Communicator comm_;
  PendingCount* pending_;
  const Status* status_;
  Finish finish_;
  std::map<Index, PendingTransfer> pending_transfers_;  // by their order
  std::map<Index, bool> early_offers_;                  // and whether they are empty
  std::deque<SentMessage> sent_;
  Sequencer sequencer_;
  Inbox<Index> acquired_;
  Inbox<Index> carried_;
  std::unique_ptr<Link> link_;
};

}  // namespace tessera::detail

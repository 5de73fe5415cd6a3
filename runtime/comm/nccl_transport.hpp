// Moves buffers over a link that needs one order of transfers, such as NCCL, in step with the tasks.
#pragma once

#include <atomic>
#include <compare>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/control_channel.hpp"
#include "runtime/comm/link.hpp"
#include "runtime/comm/sequencer.hpp"
#include "runtime/graph/pending_count.hpp"
#include "runtime/graph/status.hpp"

namespace tessera::detail {

// In the order of submission, an urgent panel would queue behind tiles that are not computed yet. So a
// transfer joins a round only once both ends have their buffers. They agree on that over MPI, in batches,
// and the link may be busy meanwhile. Nothing on the link then waits for a task or for a message in
// the MpiTransport, so neither can deadlock with it.
class NcclTransport {
 public:
  NcclTransport(const Communicator& comm, std::unique_ptr<Link> link, PendingCount& pending,
                const Status& status, Finish finish);

  // As for an MpiTransport.
  void send(const Transfer& transfer);
  void expect(const Transfer& transfer);
  bool progress();
  void end_call() { control_.close(); }

 private:
  struct Id {
    int peer;
    bool outgoing;
    Index number;
    friend auto operator<=>(const Id&, const Id&) = default;
  };
  using Says = ControlMessage::Says;
  struct PendingTransfer : Transfer {
    bool empty = false;
    Index proposed = 0;
  };

  void tell(const Id& id, Says says, Index round = 0);
  void heed(int peer, const ControlMessage& control);
  bool advance_link();
  void finish(const Id& id);

  Communicator comm_;
  ControlChannel control_{comm_.handle()};
  PendingCount* pending_;
  const Status* status_;
  Finish finish_;
  std::map<Id, PendingTransfer> transfers_;
  std::map<Id, bool> early_offers_;  // and whether they are empty
  Sequencer<Id> sequencer_;
  Inbox<Id> acquired_;
  std::set<Id> round_;  // on the link
  std::atomic<bool> round_has_ended_ = false;
  std::unique_ptr<Link> link_;
};

}  // namespace tessera::detail

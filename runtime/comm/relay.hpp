// Moves buffers over a link that needs one order of transfers, such as NCCL, in step with the tasks.
#pragma once

#include <mpi.h>

#include <deque>
#include <map>
#include <memory>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/link.hpp"
#include "runtime/comm/sequencer.hpp"
#include "runtime/graph/backlog.hpp"
#include "runtime/graph/status.hpp"

namespace tessera::detail {

// In the order of submission, an urgent panel would queue behind tiles that are not computed yet. So a
// transfer gets its place only once both ends have their buffers, by three short MPI messages. Nothing on the
// link then waits for a task or for a message in the Mailbox, so neither can deadlock with it.
class Relay {
 public:
  Relay(const Communicator& comm, std::unique_ptr<Link> link, Backlog& backlog, const Status& status,
        Finish finish);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  // As for a Mailbox.
  void post(const Transfer& transfer);
  bool progress();

 private:
  enum class Says : Index { offer, empty_offer, proposal, decision };
  struct Note {
    Says says;
    Index order;
    Index stamp;
  };
  struct SentNote {
    Note note;
    MPI_Request request;
  };
  struct Leg : Transfer {
    bool empty = false;
    Index proposed = 0;
  };

  void tell(const Leg& leg, Says says, Index stamp = 0);
  bool read_notes();
  void heed(const Note& note);
  void on_acquired(Leg& leg);
  void finish(Index order);

  Communicator comm_;
  Backlog* backlog_;
  const Status* status_;
  Finish finish_;
  std::map<Index, Leg> legs_;           // by their order
  std::map<Index, bool> early_offers_;  // and whether they are empty
  std::deque<SentNote> sent_;
  Sequencer sequencer_;
  Inbox<Index> acquired_;
  Inbox<Index> carried_;
  std::unique_ptr<Link> link_;
};

}  // namespace tessera::detail

// Moves buffers between ranks over MPI, in step with the tasks that use them.
#pragma once

#include <mpi.h>

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/transfer.hpp"
#include "runtime/graph/pending_count.hpp"
#include "runtime/graph/status.hpp"

namespace tessera::detail {

// Two ranks submit the messages between them in one order, and each message's number is its tag. Only the
// submitting thread calls MPI, from `progress`, so any level of thread support will do.
class MpiTransport {
 public:
  MpiTransport(const Communicator& comm, PendingCount& pending, const Status& status, Finish finish);

  // For a transfer that has its address. It ends when the other end has taken it.
  void send(const Transfer& transfer);

  // A receive goes into a new buffer, which gets its memory only when the message has been announced.
  void expect(const Transfer& transfer);

  // Returns whether anything happened.
  bool progress();

  [[nodiscard]] bool is_transferring() const { return !requests_.empty(); }

 private:
  struct Message : Transfer {
    MPI_Message message = MPI_MESSAGE_NULL;
  };
  using Key = std::pair<int, int>;  // peer and tag

  [[nodiscard]] int tag_of(const Transfer& transfer) const;
  bool accept_announcements();
  bool start_acquired();
  bool finish_completed();

  Communicator comm_;  // its own, since it accepts any message
  PendingCount* pending_;
  const Status* status_;
  Finish finish_;
  int largest_tag_ = 0;

  std::map<Key, std::shared_ptr<Message>> expected_;
  std::map<Key, MPI_Message> announced_early_;
  Inbox<std::shared_ptr<Message>> acquired_;
  std::vector<std::shared_ptr<Message>> in_flight_;
  std::vector<MPI_Request> requests_;  // beside in_flight_
};

}  // namespace tessera::detail

// Moves buffers between ranks over MPI, in step with the tasks that use them.
#pragma once

#include <mpi.h>

#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/backlog.hpp"
#include "runtime/buffer.hpp"
#include "runtime/communicator.hpp"
#include "runtime/journal.hpp"
#include "runtime/status.hpp"

namespace tessera::detail {

// Two ranks submit the messages between them in one order, and each message's number is its tag. Only the
// submitting thread calls MPI, from `progress`, so any level of thread support will do.
class Mailbox {
 public:
  Mailbox(const Communicator& comm, Backlog& backlog, Status& status, Journal& journal);

  // After a failure an empty message goes instead, which makes the receiver skip what depends on it.
  void send(Handle handle, Index bytes, int to, Index order);

  // Into a new buffer, which gets its memory only when the message has been announced.
  void receive(Handle handle, Index bytes, int from, Index order);

  // Returns whether anything happened.
  bool progress();

  [[nodiscard]] bool is_transferring() const { return !requests_.empty(); }

 private:
  struct Transfer {
    Handle handle;
    Index bytes;
    int peer;
    int tag;
    Index order;
    bool outgoing;
    MPI_Message message = MPI_MESSAGE_NULL;
    void* memory = nullptr;
    Journal::Clock::time_point start{};
  };
  using Key = std::pair<int, int>;  // peer and tag

  int next_tag(std::vector<int>& counters, int peer) const;
  void acquire(const std::shared_ptr<Transfer>& transfer, Mode mode);
  bool accept_announcements();
  bool start_acquired();
  bool finish_completed();

  Communicator comm_;  // its own, since it accepts any message
  Backlog* backlog_;
  Status* status_;
  Journal* journal_;
  int largest_tag_ = 0;
  std::vector<int> sent_;
  std::vector<int> received_;

  std::map<Key, std::shared_ptr<Transfer>> expected_;
  std::map<Key, MPI_Message> announced_early_;
  std::mutex acquired_mutex_;
  std::vector<std::shared_ptr<Transfer>> acquired_;
  std::vector<std::shared_ptr<Transfer>> in_flight_;
  std::vector<MPI_Request> requests_;  // beside in_flight_
};

}  // namespace tessera::detail

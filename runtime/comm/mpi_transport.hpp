// Moves buffers between ranks over MPI, in step with the tasks that use them.
#pragma once

#include <mpi.h>

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/control_channel.hpp"
#include "runtime/comm/transfer.hpp"
#include "runtime/graph/pending_count.hpp"
#include "runtime/graph/status.hpp"

namespace tessera::detail {

// Two ranks submit the messages between them in one order, which numbers them. A sender offers each by its
// number, with a tag that none of its other sends has. Only the submitting thread calls MPI, from `progress`,
// so any level of thread support will do.
class MpiTransport {
 public:
  MpiTransport(const Communicator& comm, PendingCount& pending, const Status& status, Finish finish)
      : comm_(comm.handle()), pending_(&pending), status_(&status), finish_(std::move(finish)) {}

  // For a transfer that has its address. It ends when the other end has taken it.
  void send(const Transfer& transfer);

  // A receive goes into a new buffer, which gets its memory only when the message has been offered.
  void expect(const Transfer& transfer);

  // Returns whether anything happened.
  bool progress();
  void end_call() { control_.close(); }

  [[nodiscard]] bool is_transferring() const { return !requests_.empty(); }

 private:
  struct Message : Transfer {
    int tag = 0;
    bool empty = false;

    void accept(const ControlMessage& offer);
  };
  using Key = std::pair<int, Index>;  // peer and number

  int take_tag();
  void heed(int peer, const ControlMessage& offer);
  void start(const std::shared_ptr<Message>& message);
  bool finish_completed();

  Communicator comm_;  // its own, for the tags
  ControlChannel control_{comm_.handle()};
  PendingCount* pending_;
  const Status* status_;
  Finish finish_;
  std::vector<int> free_tags_;
  int last_tag_ = ControlChannel::tag;

  std::map<Key, std::shared_ptr<Message>> expected_;
  std::map<Key, ControlMessage> early_offers_;
  std::vector<std::shared_ptr<Message>> offered_;
  Inbox<std::shared_ptr<Message>> acquired_;
  std::vector<std::shared_ptr<Message>> in_flight_;
  std::vector<MPI_Request> requests_;  // beside in_flight_
};

}  // namespace tessera::detail

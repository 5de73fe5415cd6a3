// Chooses how each message travels, and keeps submission from running too far ahead of them.
#pragma once

#include <memory>

#include "runtime/comm/mailbox.hpp"
#include "runtime/comm/relay.hpp"
#include "runtime/graph/replicas.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/memory/reservations.hpp"

namespace tessera::detail {

class Courier final : public Carrier {
 public:
  // Collective.
  Courier(const Communicator& comm, const Machine& machine, Transport wanted,
          const Reservations& reservations, Backlog& backlog, Status& status, Journal& journal);

  [[nodiscard]] Transport transport() const { return transport_; }

  // Collective.
  void begin_call();

  void carry(Datum& datum, int from, Home to, Index order) override;
  void keep_only(Datum& datum, std::optional<int> rank) override;

  // This rank's buffer, made on first use.
  Handle provide_buffer(Datum& datum) const;

  // Returns whether anything happened.
  bool progress();
  [[nodiscard]] bool is_transferring() const { return mailbox_.is_transferring(); }

  // Whether so much waits to be sent, or to be freed, that submitting more would only take memory.
  [[nodiscard]] bool is_congested() const;

 private:
  void choose_transport(Transport wanted);
  void finish(const Transfer& transfer, bool empty);

  const Communicator* comm_;
  const Machine* machine_;
  const Reservations* reservations_;
  Backlog* backlog_;
  Status* status_;
  Journal* journal_;
  Mailbox mailbox_;
  std::unique_ptr<Relay> relay_;
  Transport transport_ = Transport::mpi;
  bool reaches_gpus_ = false;
  bool from_gpus_ = false;  // in this call
  Index largest_message_ = 0;
  Index bytes_to_send_ = 0;
  Index unfinished_ = 0;
  Lingering lingering_ = std::make_shared<std::atomic<Index>>(0);
};

}  // namespace tessera::detail

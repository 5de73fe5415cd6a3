#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/transfer.hpp"

namespace tessera::detail {

// Carries rounds of transfers, one round after the other and all of a round at once. Each transfer waits for
// its other end, so both must have it in the same round.
class Link {
 public:
  virtual ~Link() = default;

  // Returns at once. It sets the transfers' `start`, and calls `done` on any thread.
  virtual void start(std::vector<Transfer*> round, std::function<void()> done) = 0;
};

// Between the GPUs of these ranks, every two of which have exchanged a message by then. The other ranks get
// no link. Throws `device` on every rank. Collective.
[[nodiscard]] std::unique_ptr<Link> connect_by_nccl(const Communicator& comm, std::span<const int> members,
                                                    int gpu);

}  // namespace tessera::detail

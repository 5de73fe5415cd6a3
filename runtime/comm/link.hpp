#pragma once

#include <functional>
#include <memory>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/transfer.hpp"

namespace tessera::detail {

// Carries transfers one after the other. Each waits for its other end, so both must take them in one order.
class Link {
 public:
  virtual ~Link() = default;

  // Returns at once. It sets the transfer's `start`, and calls `done` on any thread.
  virtual void enqueue(Transfer& transfer, std::function<void()> done) = 0;
};

// Between this GPU and those of the other ranks. Throws `device` on every rank. Collective.
[[nodiscard]] std::unique_ptr<Link> connect_by_nccl(const Communicator& comm, int gpu);

}  // namespace tessera::detail

#pragma once

#include <optional>

#include "runtime/comm/communicator.hpp"
#include "runtime/machine/memory_limits.hpp"
#include "runtime/machine/node.hpp"

namespace tessera::detail {

// The host memory that a rank may fill with tiles.
class HostRoom {
 public:
  HostRoom() = default;
  // The ranks that own tiles divide what they have in common. Collective.
  HostRoom(const Communicator& comm, const Node& node, bool owns_tiles);

  // With nothing else in it.
  [[nodiscard]] Index capacity() const { return capacity_; }

  // What the limits leave at this moment, beside all that the job holds.
  [[nodiscard]] Index left() const;

 private:
  Index capacity_ = 0;
  std::optional<Cgroup> cgroup_;
  int cgroup_sharers_ = 1;
};

}  // namespace tessera::detail

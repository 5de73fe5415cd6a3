#include "runtime/machine/host_room.hpp"

#include <algorithm>
#include <limits>

namespace tessera::detail {

HostRoom::HostRoom(const Communicator& comm, const Node& node, bool owns_tiles) : cgroup_(tightest_cgroup()) {
  if (cgroup_ && cgroup_->limit >= node.installed_memory) cgroup_.reset();
  const auto sharers = [&](const std::string& of) {
    return claim(comm, owns_tiles ? node.host + of : "").claimants;
  };
  capacity_ = node.installed_memory / sharers("");
  cgroup_sharers_ = sharers(cgroup_ ? cgroup_->folder.string() : "");
  if (cgroup_) capacity_ = std::min(capacity_, cgroup_->limit / cgroup_sharers_);
}

Index HostRoom::left() const {
  // For scratch memory, messages and StarPU's records.
  constexpr Index margin = 32 << 20;
  const Index mappable = address_space_left().value_or(std::numeric_limits<Index>::max());
  return std::min(mappable, cgroup_ ? cgroup_->room() / cgroup_sharers_ : mappable) - margin;
}

}  // namespace tessera::detail

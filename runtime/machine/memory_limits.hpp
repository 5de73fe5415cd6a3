// The limits that a batch system, a container or a shell sets on a process's memory.
#pragma once

#include <filesystem>
#include <optional>

#include "tessera/types.hpp"

namespace tessera::detail {

struct Cgroup {
  // What its processes could still allocate, if the kernel dropped its caches.
  [[nodiscard]] Index room() const;

  std::filesystem::path folder;
  Index limit = 0;
};

// Of this process's cgroup and those above it, in version 1 or 2, the one with the lowest limit.
[[nodiscard]] std::optional<Cgroup> tightest_cgroup(const std::filesystem::path& root = "/");

// What `ulimit -v` and `ulimit -d` still let this process map, if either is set.
[[nodiscard]] std::optional<Index> address_space_left();

}  // namespace tessera::detail

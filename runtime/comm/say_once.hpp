#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <mutex>
#include <set>
#include <string>

#include "runtime/comm/communicator.hpp"

namespace tessera::detail {

// For a fallback that keeps results right and costs much time. Rank 0 prints it, for the first context alone.
inline void say_once(const Communicator& comm, const std::string& text) {
  static std::mutex mutex;
  static auto* const said = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  if (comm.rank() == 0 && said->insert(text.substr(0, text.find(':'))).second)
    fmt::print(stderr, "tessera: {}\n", text);
}

}  // namespace tessera::detail

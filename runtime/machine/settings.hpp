// The options that the environment may set, for programs that leave them open. Launchers do not pass the
// environment to all nodes unasked, so one rank's setting holds for all. A bad one throws `invalid_argument`.
// Collective.
#pragma once

#include "runtime/comm/communicator.hpp"
#include "tessera/context.hpp"

namespace tessera::detail {

[[nodiscard]] Device device_from_environment(const Communicator& comm);
[[nodiscard]] Transport transport_from_environment(const Communicator& comm);
// 0 if none is set.
[[nodiscard]] Index gpu_memory_from_environment(const Communicator& comm);

}  // namespace tessera::detail

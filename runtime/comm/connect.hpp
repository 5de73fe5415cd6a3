#pragma once

#include <functional>

#include "runtime/comm/communicator.hpp"

namespace tessera::detail {

// Asks `is_connected` until it holds on all ranks. Throws `device` on every rank once it throws on any, or
// when time is up: after a minute and half a second a rank, or TESSERA_CONNECT_TIMEOUT seconds. Collective.
void connect_together(const Communicator& comm, const std::function<bool()>& is_connected);

}  // namespace tessera::detail

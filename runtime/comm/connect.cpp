#include "runtime/comm/connect.hpp"

#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "runtime/graph/status.hpp"
#include "runtime/machine/environment.hpp"

namespace tessera::detail {

void connect_together(const Communicator& comm, const std::function<bool()>& is_connected) {
  const auto start = std::chrono::steady_clock::now();
  for (bool connected = false;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    fail_together(comm, [&] {
      try {
        connected = connected || is_connected();
      } catch (const Error& error) {
        throw Error(ErrorKind::device, fmt::format("on rank {}, {}", comm.rank(), error.what()));
      }
      const std::chrono::seconds limit(
          environment_number("TESSERA_CONNECT_TIMEOUT").value_or(60 + comm.size() / 2));
      if (connected || std::chrono::steady_clock::now() - start < limit) return;
      throw Error(ErrorKind::device,
                  fmt::format("rank {} had no connection after {} s", comm.rank(), limit.count()));
    });
    if (comm.reduce(Reduction::min, connected ? 1 : 0) != 0) return;
  }
}

}  // namespace tessera::detail

// Chooses how tiles get from one rank's GPU to another's.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "runtime/comm/link.hpp"
#include "runtime/machine/machine.hpp"

namespace tessera::detail {

struct GpuRoute {
  Transport transport = Transport::mpi;
  bool is_direct = false;        // otherwise tiles pass through the host
  std::string fallback{};        // why they do, if something else was tried or cannot be trusted
  std::unique_ptr<Link> nccl{};  // on the ranks of the grid
};

// All ranks get the same, and what is direct has been tried. Collective.
[[nodiscard]] GpuRoute choose_gpu_route(const Communicator& comm, const Machine& machine);

// Two communicators that work at once may deadlock, so a process's contexts take turns with NCCL. The lock
// is held on all ranks or on none. Collective.
[[nodiscard]] std::unique_lock<std::mutex> try_to_take_nccl(const Communicator& comm);

}  // namespace tessera::detail

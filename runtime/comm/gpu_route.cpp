#include "runtime/comm/gpu_route.hpp"

#include <fmt/core.h>

#include <chrono>
#include <random>
#include <set>
#include <thread>

#include "runtime/comm/cuda_aware_mpi.hpp"
#include "runtime/comm/say_once.hpp"
#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

bool each_has_one_gpu_of_its_own(const Communicator& comm, const Machine& machine) {
  const Placement& own = machine.workers->placement();
  const std::vector<std::string> gpus = comm.exchange(own.gpus.size() == 1 ? own.gpu_key(own.gpus[0]) : "");
  std::set<std::string> distinct;
  for (const int rank : machine.grid_ranks) distinct.insert(gpus[static_cast<std::size_t>(rank)]);
  return distinct.size() == machine.grid_ranks.size() && !distinct.contains("");
}

// MPI maps a neighbour's memory, and aborts if a cgroup hides that GPU, as `srun --gpus-per-task` may.
bool neighbours_see_the_same_gpus(const Communicator& comm, const Node& node) {
  const bool differs = claim(comm, node.host).claimants != claim(comm, node.gpus_in_sight()).claimants;
  return comm.reduce(Reduction::max, differs ? 1 : 0) == 0;
}

std::unique_ptr<Link> connect_in_turn(const Communicator& comm, const Machine& machine) {
  for (std::random_device random;; std::this_thread::sleep_for(std::chrono::microseconds(random() % 5000))) {
    if (const auto turn = try_to_take_nccl(comm))
      return connect_by_nccl(comm, machine.grid_ranks, machine.workers->placement().gpus[0].id);
  }
}

GpuRoute through_the_host(const Communicator& comm, std::string_view what, std::string_view cause) {
  const std::string fallback = fmt::format("tiles travel through host memory, since {}: {}", what, cause);
  say_once(comm, fallback);
  return {.transport = Transport::host, .fallback = fallback};
}

GpuRoute by_nccl(const Communicator& comm, const Machine& machine) {
  try {
    return {.transport = Transport::nccl, .is_direct = true, .nccl = connect_in_turn(comm, machine)};
  } catch (const Error& error) {
    if (machine.transport == Transport::nccl) throw;
    return through_the_host(comm, "NCCL could not connect", error.what());
  }
}

GpuRoute by_mpi(const Communicator& comm, const Machine& machine) {
  const Placement& placement = machine.workers->placement();
  if (comm.reduce(Reduction::min, mpi_claims_to_take_gpu_memory() ? 1 : 0) == 0) return {};
  if (comm.reduce(Reduction::max, ucx_may_crash_on_gpu_memory() ? 1 : 0) != 0) {
    return through_the_host(comm, "UCX cannot take GPU memory",
                            "its CUDA modules have not loaded, or UCX_TLS leaves them out");
  }
  if (machine.transport == Transport::automatic && !neighbours_see_the_same_gpus(comm, placement.node)) {
    return through_the_host(comm, "the ranks of a node see different GPUs",
                            "let each see all, as srun does with --gpu-bind=none");
  }
  try {
    try_mpi_between_gpus(comm, machine.grid_ranks, placement.gpus[0].id);
    return {.is_direct = true};
  } catch (const Error& error) {
    return through_the_host(comm, "MPI could not send from GPU to GPU", error.what());
  }
}

}  // namespace

GpuRoute choose_gpu_route(const Communicator& comm, const Machine& machine) {
  const Transport wanted = machine.transport;
  if (wanted == Transport::nccl && !machine.on_gpu)
    throw Error(ErrorKind::device, "NCCL joins GPUs, and this run is on CPUs");
  if (!machine.on_gpu || machine.grid_size() == 1 || wanted == Transport::host)
    return {.transport = wanted == Transport::automatic ? Transport::mpi : wanted};
  const bool suits_nccl =
      wanted == Transport::automatic && TESSERA_NCCL != 0 && each_has_one_gpu_of_its_own(comm, machine);
  return wanted == Transport::nccl || suits_nccl ? by_nccl(comm, machine) : by_mpi(comm, machine);
}

std::unique_lock<std::mutex> try_to_take_nccl(const Communicator& comm) {
  static std::mutex nccl;
  std::unique_lock turn(nccl, std::try_to_lock);
  if (comm.reduce(Reduction::min, turn ? 1 : 0) == 0) return {};
  return turn;
}

}  // namespace tessera::detail

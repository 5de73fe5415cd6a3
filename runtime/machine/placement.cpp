#include "runtime/machine/placement.hpp"

#include <fmt/format.h>
#include <hwloc.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>

#if TESSERA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tessera::detail {
namespace {

using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

CpuSet empty_cpu_set() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

hwloc_topology_t topology() {
  static hwloc_topology* const loaded = [] {
    hwloc_topology_t machine = nullptr;
    hwloc_topology_init(&machine);
    hwloc_topology_load(machine);
    return machine;
  }();
  return loaded;
}

// In topology order, so that a contiguous share stays on one socket.
std::vector<Core> allowed_cores() {
  const CpuSet allowed = empty_cpu_set();
  if (hwloc_get_cpubind(topology(), allowed.get(), HWLOC_CPUBIND_PROCESS) != 0)
    hwloc_bitmap_fill(allowed.get());
  const int depth = hwloc_get_type_or_below_depth(topology(), HWLOC_OBJ_CORE);
  std::vector<Core> cores;
  for (auto* core = hwloc_get_obj_by_depth(topology(), depth, 0); core != nullptr; core = core->next_cousin) {
    Core threads;
    for (int id = hwloc_bitmap_first(core->cpuset); id >= 0; id = hwloc_bitmap_next(core->cpuset, id)) {
      if (hwloc_bitmap_isset(allowed.get(), static_cast<unsigned>(id)) != 0)
        threads.push_back(static_cast<unsigned>(id));
    }
    if (!threads.empty()) cores.push_back(threads);
  }
  return cores;
}

Index node_memory() {
  const auto installed = static_cast<Index>(hwloc_get_root_obj(topology())->total_memory);
  Index limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(installed, limit) : installed;
}

std::vector<Gpu> visible_gpus() {
  std::vector<Gpu> gpus;
#if TESSERA_CUDA
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return gpus;
  for (int id = 0; id < count; ++id) {
    cudaDeviceProp device{};
    if (cudaGetDeviceProperties(&device, id) != cudaSuccess) continue;
    gpus.push_back(
        {id, device.name, fmt::format(" {}:{}:{}", device.pciDomainID, device.pciBusID, device.pciDeviceID)});
  }
#endif
  return gpus;
}

struct Claim {
  int position = 0;
  int claimants = 0;
};

Claim claim(const Communicator& comm, const std::string& resource) {
  const std::vector<std::string> claims = comm.exchange(resource);
  return {static_cast<int>(std::count(claims.begin(), claims.begin() + comm.rank(), resource)),
          static_cast<int>(std::ranges::count(claims, resource))};
}

template <class T>
std::vector<T> take(const std::vector<T>& items, Portion share) {
  return {items.begin() + share.first, items.begin() + share.first + share.count};
}

}  // namespace

Portion share_of(int items, int claimant, int claimants) {
  if (items == 0) return {};
  const auto start = [&](int position) { return position * items / claimants; };
  if (items >= claimants) return {start(claimant), start(claimant + 1) - start(claimant), 1};
  int sharers = 0;
  for (int other = 0; other < claimants; ++other) sharers += start(other) == start(claimant) ? 1 : 0;
  return {start(claimant), 1, sharers};
}

Placement place(const Communicator& comm) {
  Placement placement;
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
  int length = 0;
  MPI_Get_processor_name(host.data(), &length);
  placement.host = host.data();
  placement.host_memory = node_memory() / claim(comm, placement.host).claimants;

  int world_rank = 0;
  int world_size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  const bool sees_all_ranks = comm.size() == world_size;

  const std::vector<Core> cores = allowed_cores();
  std::string mask = placement.host;
  for (const Core& core : cores) mask += fmt::format(" {}", core.front());
  const Claim on_cores = claim(comm, mask);
  const Portion core_share = share_of(static_cast<int>(cores.size()), on_cores.position, on_cores.claimants);
  placement.cores = take(cores, core_share);
  placement.cores_are_exclusive = sees_all_ranks && core_share.sharers == 1;

  const std::vector<Gpu> gpus = visible_gpus();
  std::string in_sight = placement.host;
  for (const Gpu& gpu : gpus) in_sight += gpu.bus_address;
  const Claim on_gpus = claim(comm, in_sight);
  if (gpus.empty()) return placement;
  const auto gpu_count = static_cast<int>(gpus.size());
  Portion gpu_share = share_of(gpu_count, on_gpus.position, on_gpus.claimants);
  // Ranks outside the communicator cannot be asked, but this rule keeps clear of them.
  if (!sees_all_ranks) gpu_share = {world_rank % gpu_count, 1, gpu_share.sharers};
  placement.gpus = take(gpus, gpu_share);
  for (Gpu& gpu : placement.gpus) gpu.sharers = gpu_share.sharers;
  return placement;
}

void bind_this_thread(const std::vector<Core>& cores) {
  const CpuSet set = empty_cpu_set();
  for (const Core& core : cores) {
    for (const unsigned id : core) hwloc_bitmap_set(set.get(), id);
  }
  hwloc_set_cpubind(topology(), set.get(), HWLOC_CPUBIND_THREAD);
}

}  // namespace tessera::detail

#include "runtime/machine/node.hpp"

#include <fmt/format.h>
#include <hwloc.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "runtime/machine/current_gpu.hpp"
#include "runtime/machine/environment.hpp"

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

std::vector<Gpu> visible_gpus() {
  std::vector<Gpu> gpus;
#if TESSERA_CUDA
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return gpus;
  for (int id = 0; id < count; ++id) {
    cudaDeviceProp device{};
    if (cudaGetDeviceProperties(&device, id) != cudaSuccess) continue;
    gpus.push_back({id, device.name,
                    fmt::format(" {}:{}:{}", device.pciDomainID, device.pciBusID, device.pciDeviceID),
                    10 * device.major + device.minor});
  }
#endif
  return gpus;
}

}  // namespace

Node Node::of_this_process() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
  int length = 0;
  MPI_Get_processor_name(host.data(), &length);
  Node node{.host = host.data(),
            .cores = allowed_cores(),
            .installed_cores = hwloc_get_nbobjs_by_type(topology(), HWLOC_OBJ_CORE),
            .installed_memory = static_cast<Index>(hwloc_get_root_obj(topology())->total_memory),
            .gpus = visible_gpus(),
            .local_rank = local_rank_from_launcher()};
  if (!node.gpus.empty()) node.selected_gpu = gpu_of_this_thread();
  return node;
}

std::string Node::gpus_in_sight() const {
  std::string text = host;
  for (const Gpu& gpu : gpus) text += gpu.bus_address;
  return text;
}

// Slurm comes last, since mpirun's ranks inherit its variables. It gives counts like "4(x3),2", by node.
std::optional<LocalRank> local_rank_from_launcher() {
  for (const auto& [of_rank, of_ranks] :
       {std::pair("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
        {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
        {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
        {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
        {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}}) {
    const std::optional<int> rank = environment_number(of_rank);
    const std::optional<int> ranks = environment_number(of_ranks);
    if (rank && ranks && *rank >= 0) return LocalRank{*rank, std::max(*ranks, *rank + 1)};
  }
  return std::nullopt;
}

void bind_this_thread(const std::vector<Core>& cores) {
  const CpuSet set = empty_cpu_set();
  for (const Core& core : cores) {
    for (const unsigned id : core) hwloc_bitmap_set(set.get(), id);
  }
  hwloc_set_cpubind(topology(), set.get(), HWLOC_CPUBIND_THREAD);
}

}  // namespace tessera::detail

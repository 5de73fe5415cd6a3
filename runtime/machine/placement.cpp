#include "runtime/machine/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "runtime/graph/status.hpp"
#include "runtime/machine/environment.hpp"

namespace tessera::detail {
namespace {

template <class T>
std::vector<T> take(const std::vector<T>& items, Portion share) {
  return {items.begin() + share.first, items.begin() + share.first + share.count};
}

void place_on_cores(const Communicator& comm, bool sees_all_ranks, bool shares_node, Placement& placement) {
  const Node& node = placement.node;
  std::string mask = node.host;
  for (const Core& core : node.cores) mask += fmt::format(" {}", core.front());
  const auto cores = static_cast<int>(node.cores.size());
  auto [position, claimants] = claim(comm, mask);
  if (shares_node && !sees_all_ranks && node.local_rank && node.installed_cores > 0) {
    // The others cannot be asked. A launcher spreads them evenly over the node.
    claimants = std::max(claimants, node.local_rank->ranks * cores / node.installed_cores);
    position = node.local_rank->rank % claimants;
  }
  const Portion share = share_of(cores, position, claimants);
  placement.cores = take(node.cores, share);
  placement.core_sharers = share.sharers;
  placement.cores_are_exclusive = sees_all_ranks && share.sharers == 1;
}

// Ranks outside the communicator cannot be asked, but this rule keeps clear of them.
Portion share_among_all_ranks(int gpus, const Node& node) {
  if (!node.local_rank) {
    int world_rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    return {world_rank % gpus, 1, 1};
  }
  const auto [rank, ranks] = *node.local_rank;
  return ranks <= gpus ? share_of(gpus, rank, ranks) : Portion{rank % gpus, 1, (ranks + gpus - 1) / gpus};
}

void place_on_gpus(const Communicator& comm, bool sees_all_ranks, Placement& placement) {
  const Node& node = placement.node;
  const Claim in_sight = claim(comm, node.gpus_in_sight());
  const bool has_gpus_of_its_own = in_sight.claimants != claim(comm, node.host).claimants ||
                                   !environment_text("SLURM_GPUS_PER_TASK").empty();
  std::vector<Gpu> usable;
  std::ranges::copy_if(node.gpus, std::back_inserter(usable), is_new_enough);
  if (usable.empty()) return;
  const auto count = static_cast<int>(usable.size());
  const Portion share = sees_all_ranks || has_gpus_of_its_own
                            ? share_of(count, in_sight.position, in_sight.claimants)
                            : share_among_all_ranks(count, node);
  placement.gpus = take(usable, share);
  placement.ranks_on_a_gpu = share.sharers;
}

const Gpu* usable_gpu(const Node& node, std::optional<int> id) {
  const auto found = std::ranges::find(node.gpus, id, &Gpu::id);
  return found != node.gpus.end() && is_new_enough(*found) ? &*found : nullptr;
}

// The host's device arrays are on the GPU that it has selected. But ranks that never selected one have all
// used GPU 0, so its choices hold only if they crowd no GPU more than ours.
void follow_the_host(const Communicator& comm, Placement& placement) {
  const Gpu* selected = usable_gpu(placement.node, placement.node.selected_gpu);
  std::vector<Gpu> gpus = placement.gpus;
  if (selected != nullptr && std::ranges::count(gpus, selected->id, &Gpu::id) == 0) gpus = {*selected};
  const auto most_on_a_gpu = [&](const std::vector<Gpu>& own) {
    const int claimants = claim(comm, own.empty() ? "" : placement.gpu_key(own[0])).claimants;
    return comm.reduce(Reduction::max, own.empty() ? 0 : claimants);
  };
  const Index by_our_choice = most_on_a_gpu(placement.gpus);
  if (most_on_a_gpu(gpus) <= by_our_choice) placement.gpus = gpus;
}

}  // namespace

bool is_new_enough(const Gpu& gpu) { return gpu.capability >= TESSERA_LEAST_CAPABILITY; }

Portion share_of(int items, int claimant, int claimants) {
  if (items == 0) return {};
  const auto start = [&](int position) { return position * items / claimants; };
  if (items >= claimants) return {start(claimant), start(claimant + 1) - start(claimant), 1};
  int sharers = 0;
  for (int other = 0; other < claimants; ++other) sharers += start(other) == start(claimant) ? 1 : 0;
  return {start(claimant), 1, sharers};
}

Placement place(const Communicator& comm, Node node, std::optional<int> named_gpu, bool shares_node) {
  int world_size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  Placement placement{std::move(node)};
  place_on_cores(comm, comm.size() == world_size, shares_node, placement);
  place_on_gpus(comm, comm.size() == world_size, placement);
  follow_the_host(comm, placement);
  fail_together(comm, [&] {
    if (!named_gpu) return;
    const Gpu* named = usable_gpu(placement.node, named_gpu);
    if (named == nullptr) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("rank {} sees no GPU {} that it can use", comm.rank(), *named_gpu));
    }
    placement.gpus = {*named};
  });
  return placement;
}

}  // namespace tessera::detail

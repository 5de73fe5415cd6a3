#include "algorithms/checkup/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/machine/host_blas.hpp"

namespace tessera::detail {
namespace {

std::string list_of(const std::vector<int>& ranks) {
  constexpr std::size_t most = 8;
  const auto named = std::span(ranks).first(std::min(ranks.size(), most));
  return fmt::format("rank{} {}{}", ranks.size() == 1 ? "" : "s", fmt::join(named, ", "),
                     ranks.size() > most ? fmt::format(" and {} more", ranks.size() - most) : "");
}

// Ranks with the same complaint share a sentence.
void gather(const Communicator& comm, const std::string& complaint, std::vector<std::string>& problems) {
  std::map<std::string, std::vector<int>> ranks;
  for (int rank = 0; const std::string& text : comm.exchange(complaint)) ranks[text].push_back(rank++);
  ranks.erase("");
  for (const auto& [text, which] : ranks) problems.push_back(fmt::format("{}: {}", list_of(which), text));
}

// One rank of each node speaks for it.
std::string idle_gpus(const Communicator& comm, const RankFacts& own) {
  const Placement& placement = *own.placement;
  std::string keys;
  for (const Gpu& gpu : placement.gpus) keys += own.computes_on_gpus ? placement.gpu_key(gpu) + '\n' : "";
  const std::string in_use = fmt::format("\n{}", fmt::join(comm.exchange(keys), ""));
  if (claim(comm, placement.node.gpus_in_sight()).position > 0) return "";
  std::vector<int> idle;
  bool is_any_too_old = false;
  for (const Gpu& gpu : placement.node.gpus) {
    if (in_use.find('\n' + placement.gpu_key(gpu) + '\n') != std::string::npos) continue;
    idle.push_back(gpu.id);
    is_any_too_old = is_any_too_old || !is_new_enough(gpu);
  }
  if (idle.empty()) return "";
  const char* const on_cpus = "the job runs on CPUs, as it does unless every rank has a GPU";
  const char* const cause =
      own.computes_on_gpus ? "start a rank for each GPU, or let a rank take several" : on_cpus;
  return fmt::format(
      "{} idle, number {}; {}", idle.size() == 1 ? "a GPU of the node is" : "GPUs of the node are",
      fmt::join(idle, ", "), is_any_too_old ? "this build's kernels need a newer kind" : cause);
}

std::string too_few_cores(const Communicator& comm, const RankFacts& own) {
  const Placement& placement = *own.placement;
  const bool has_spare_cores = placement.node.installed_cores > claim(comm, placement.node.host).claimants;
  if (placement.node.cores.size() == 1 && has_spare_cores) {
    return "bound to one core, on a node with more; pass --bind-to none to mpirun, or --cpus-per-task to "
           "srun";
  }
  return placement.core_sharers > 1 ? "on a core with other ranks; start fewer ranks on a node" : "";
}

void name_the_slow(const std::vector<RankCheckup>& ranks, double RankCheckup::* rate, std::string_view what,
                   std::vector<std::string>& problems) {
  std::vector<double> rates;
  for (const RankCheckup& rank : ranks) {
    if (rank.*rate > 0) rates.push_back(rank.*rate);
  }
  std::ranges::sort(rates);
  std::vector<int> slow;
  for (int number = 0; const RankCheckup& rank : ranks) {
    if (rank.*rate > 0 && 2 * (rank.*rate) < rates[rates.size() / 2]) slow.push_back(number);
    ++number;
  }
  if (!slow.empty())
    problems.push_back(fmt::format("{}: {} at under half the median rate", list_of(slow), what));
}

}  // namespace

std::vector<std::string> problems_of_placement(const Communicator& comm, const RankFacts& own) {
  std::vector<std::string> problems;
  gather(comm, idle_gpus(comm, own), problems);
  gather(comm, too_few_cores(comm, own), problems);
  gather(comm, own.is_held_back_by_blas ? serial_blas_notice : "", problems);
  return problems;
}

std::vector<std::string> problems_of_speed(const std::vector<RankCheckup>& ranks) {
  std::vector<std::string> problems;
  name_the_slow(ranks, &RankCheckup::flops_per_second, "products run", problems);
  name_the_slow(ranks, &RankCheckup::bytes_per_second, "tiles come or go", problems);
  return problems;
}

}  // namespace tessera::detail

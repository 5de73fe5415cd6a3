#include "bench/hardware.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

namespace tessera::bench {
namespace {

std::string processor_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string key, value; std::getline(std::getline(processors, key, ':'), value);) {
    if (key.starts_with("model name") && !value.empty()) return value.substr(1);
  }
  return "an unnamed processor";
}

}  // namespace

Hardware hardware_of(const Context& context) {
  const bool on_gpu = context.device() == Device::gpu;
  const std::vector<RankResources> resources = context.resources();
  std::set<std::string> gpus;
  std::set<std::string> hosts;
  Index devices = 0;
  for (const int rank : context.grid_ranks()) {
    const RankResources& own = resources[static_cast<std::size_t>(rank)];
    devices += on_gpu ? std::ssize(own.gpus) : own.threads;
    gpus.insert(own.gpus.begin(), own.gpus.end());
    hosts.insert(own.host);
  }
  return {on_gpu ? fmt::format("{}", fmt::join(gpus, " and ")) : processor_name(), devices,
          std::ssize(hosts)};
}

Hardware hardware_of(const DryRun& dry_run) {
  const MachineModel model = dry_run.machine();
  const Index ranks = dry_run.context().ranks();
  const double gigabytes = static_cast<double>(model.gpu_memory) / 1e9;
  return {
      model.device == Device::cpu ? "modelled cores" : fmt::format("modelled GPUs of {:.3g} GB", gigabytes),
      ranks * model.devices_per_rank, (ranks + model.ranks_per_node - 1) / model.ranks_per_node};
}

}  // namespace tessera::bench

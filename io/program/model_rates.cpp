#include "io/program/model_rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace tessera::io {
namespace {

std::vector<std::pair<std::string, double>> rates_by_flag(const MachineModel& model) {
  const bool has_nodes = model.ranks_per_node > 1;
  std::vector<std::pair<std::string, double>> rates{
      {"device-rate", model.flops_per_second},
      {"network-rate", model.network_bytes_per_second},
      {"network-latency", model.network_latency},
      {"ranks-per-node", has_nodes ? model.ranks_per_node : 0},
      {"node-link-rate", has_nodes ? model.node_link_bytes_per_second : 0}};
  std::erase_if(rates, [](const auto& rate) { return rate.second == 0; });
  return rates;
}

}  // namespace

Json rates_json(const MachineModel& model) {
  Json rates;
  for (auto [name, value] : rates_by_flag(model)) {
    std::ranges::replace(name, '-', '_');
    rates.set(name, value);
  }
  return rates;
}

std::string rates_as_flags(const MachineModel& model) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : rates_by_flag(model))
    flags.push_back(fmt::format("--{} {:.3g}", name, value));
  return fmt::format("{}", fmt::join(flags, " "));
}

}  // namespace tessera::io

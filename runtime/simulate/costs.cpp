#include "runtime/simulate/costs.hpp"

#include <algorithm>
#include <cmath>

#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

constexpr double h100_rate = 54e12;
constexpr double h100_bandwidth = 2.6e12;
constexpr double gpu_launch = 4e-6;     // the least that a task takes of a GPU
constexpr double gpu_handover = 25e-6;  // from the end of a task to the start of one that waited for it

constexpr double core_rate = 40e9;
constexpr double core_bandwidth = 8e9;
constexpr double core_handover = 5e-6;
constexpr int cores_beside_a_gpu = 8;

double given_or(double given, double otherwise) {
  if (given >= 0 && std::isfinite(given)) return given > 0 ? given : otherwise;
  throw Error(ErrorKind::invalid_argument,
              "the rates and latency of a dry run must be finite, and not negative");
}

}  // namespace

Costs::Costs(const MachineModel& model) : model_(model) {
  model_.flops_per_second =
      given_or(model.flops_per_second, model.device == Device::cpu ? core_rate : h100_rate);
  model_.network_bytes_per_second = given_or(model.network_bytes_per_second, 25e9);
  model_.node_link_bytes_per_second = given_or(model.node_link_bytes_per_second, 300e9);
  model_.network_latency = given_or(model.network_latency, 20e-6);
  if (model.ranks_per_node < 1)
    throw Error(ErrorKind::invalid_argument, "a dry run's nodes need at least one rank");
}

Cost Costs::of_task(const Work& work, bool on_gpu, Index bytes) const {
  const auto traffic = static_cast<double>(bytes);
  if (!on_gpu) {
    const bool is_the_device = model_.device == Device::cpu;
    const double rate = is_the_device ? model_.flops_per_second : core_rate;
    const double arithmetic = work.flops / (work.is_single ? 2 * rate : rate);
    const double seconds = core_handover + std::hypot(arithmetic, traffic / core_bandwidth);
    return {seconds / (is_the_device ? model_.devices_per_rank : cores_beside_a_gpu), seconds};
  }
  const GpuKernel& kernel = work.kernel;
  const double bulk = gpu_launch + std::hypot(work.flops / (kernel.efficiency * model_.flops_per_second),
                                              traffic / h100_bandwidth);
  const double chain = static_cast<double>(work.steps) * kernel.step_seconds;
  return {bulk + kernel.step_load * chain, bulk + chain + gpu_handover};
}

Cost Costs::of_message(int from, int to, Index bytes) const {
  const double seconds =
      static_cast<double>(bytes) /
      (node_of(from) == node_of(to) ? model_.node_link_bytes_per_second : model_.network_bytes_per_second);
  return {seconds, seconds + model_.network_latency};
}

// It waits for the packets that are queued on the link, not for the whole of long messages.
double Costs::of_waiting_behind(double backlog) const {
  constexpr double queued_bytes = 64 << 10;
  return std::clamp(backlog, 0.0, queued_bytes / model_.network_bytes_per_second);
}

// As Open MPI does it: up and down a binomial tree, or for many bytes a reduce-scatter and an all-gather. A
// node's ranks share its card.
double Costs::of_collective(Index bytes, double waiting) const {
  const int ranks = model_.grid.rows * model_.grid.cols;
  const double rounds = std::ceil(std::log2(ranks));
  const double rate = ranks <= model_.ranks_per_node
                          ? model_.node_link_bytes_per_second
                          : model_.network_bytes_per_second / model_.ranks_per_node;
  const double latency = rounds * (model_.network_latency + waiting);
  const double transfer = static_cast<double>(bytes) / rate;
  constexpr Index many_bytes = 64 << 10;
  return 2 * (latency + (bytes < many_bytes ? rounds : 1) * transfer);
}

}  // namespace tessera::detail

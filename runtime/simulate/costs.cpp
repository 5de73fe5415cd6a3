#include "runtime/simulate/costs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

// How a kind of task fares on a GPU, as traces of an H100 show it.
struct GpuKernel {
  std::string_view task;
  double efficiency = 1;    // its share of the rate of large products
  double step_seconds = 0;  // for each step that must wait for the one before
  double step_load = 0;     // the share of the GPU that it takes meanwhile
};

constexpr std::array gpu_kernels{
    GpuKernel{"potrf", 1, 0.55e-6, 0.6},
    GpuKernel{"float16 gemm", 3.2},
    GpuKernel{"trsm", 0.6, 0.15e-6},
    GpuKernel{"getrf", 0.7, 3.1e-6, 0.35},
    GpuKernel{"geqrt", 0.8, 4e-6, 0.2},
    GpuKernel{"reconstruct", 0.8, 2e-6, 0.1},
    GpuKernel{"sytrf", 0.7, 5e-6, 0.3},
    GpuKernel{"sytrf nopiv", 1, 1.6e-6, 0.3},
    GpuKernel{"multipliers", 0.5, 0.15e-6},
    GpuKernel{"heev", 0.3, 12e-6, 1},
    GpuKernel{"stev", 0.3, 12e-6, 0.3},
    GpuKernel{"chase bulges", 0.1, 15e-6, 1},
    GpuKernel{"apply diamonds", 0.5},
    GpuKernel{"schur panel", 1, 0.33e-6},
    GpuKernel{"schur update", 0.22, 0.02e-6},
    GpuKernel{"schur polynomials", 0.22, 0.05e-6},
    GpuKernel{"panel", 1, 0.7e-6},
    GpuKernel{"update generators", 0.3},
};

constexpr double h100_rate = 54e12;
constexpr double h100_bandwidth = 2.6e12;
constexpr double gpu_launch = 4e-6;     // the least that a task takes of a GPU
constexpr double gpu_handover = 25e-6;  // from the end of a task to the start of one that waited for it

constexpr double core_rate = 40e9;
constexpr double core_bandwidth = 8e9;
constexpr double core_handover = 5e-6;

double given_or(double given, double otherwise) {
  if (given >= 0 && std::isfinite(given)) return given > 0 ? given : otherwise;
  throw Error(ErrorKind::invalid_argument,
              "the rates and latency of a dry run must be finite, and not negative");
}

}  // namespace

Costs::Costs(const MachineModel& model)
    : gpu_rate_(given_or(model.flops_per_second, h100_rate)),
      core_rate_(given_or(model.device == Device::cpu ? model.flops_per_second : 0, core_rate)),
      cores_(model.device == Device::cpu ? model.devices_per_rank : 8),
      network_rate_(given_or(model.network_bytes_per_second, 25e9)),
      network_latency_(given_or(model.network_latency, 20e-6)) {}

Cost Costs::of_task(const TaskInfo& info, bool on_gpu, Index bytes) const {
  const Work& work = info.work;
  const auto traffic = static_cast<double>(bytes);
  if (!on_gpu) {
    const double arithmetic = work.flops / (work.is_single ? 2 * core_rate_ : core_rate_);
    const double seconds = core_handover + std::hypot(arithmetic, traffic / core_bandwidth);
    return {seconds / cores_, seconds};
  }
  const auto* const known = std::ranges::find(gpu_kernels, std::string_view(info.name), &GpuKernel::task);
  const GpuKernel kernel = known == gpu_kernels.end() ? GpuKernel{} : *known;
  const double bulk =
      gpu_launch + std::hypot(work.flops / (kernel.efficiency * gpu_rate_), traffic / h100_bandwidth);
  const double chain = static_cast<double>(work.steps) * kernel.step_seconds;
  return {bulk + kernel.step_load * chain, bulk + chain + gpu_handover};
}

Cost Costs::of_message(Index bytes) const {
  const double seconds = static_cast<double>(bytes) / network_rate_;
  return {seconds, seconds + network_latency_};
}

}  // namespace tessera::detail

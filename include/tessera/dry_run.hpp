// What calls would cost on any machine, without their memory or their arithmetic.
#pragma once

#include <functional>
#include <vector>

#include "tessera/context.hpp"
#include "tessera/types.hpp"

namespace tessera {

/// A machine that need not exist. Rates of 0 stand for an H100 or a core of today, and a 200 Gbit/s network.
struct MachineModel {
  Device device = Device::gpu;
  Grid grid{1, 1};
  int devices_per_rank = 1;  ///< GPUs, or CPU workers.
  Index tile = 0;
  Index gpu_memory = 0;
  double flops_per_second = 0;          ///< Of one device, in products of large float64 tiles.
  double network_bytes_per_second = 0;  ///< Into and out of each node.
  double network_latency = 0;
  int ranks_per_node =
      1;  ///< Consecutive ranks that share a node's network, and have links of their own within it.
  double node_link_bytes_per_second = 0;  ///< Into and out of each rank, within a node. 0 stands for NVLink.
  Tuning tuning{};
};

/// The grid, devices and limits of a real context. Not collective.
[[nodiscard]] MachineModel model_of(const Context& context);

struct RankForecast {
  Index tasks = 0;
  double flops = 0;
  Index messages = 0;
  Index bytes_sent = 0;
  Index peak_bytes = 0;  ///< Of tiles and their copies, the matrices that were there before included.
};

struct Forecast {
  std::vector<RankForecast> ranks;
  /// The longest chain of tasks and messages, which no number of devices would shorten.
  Index critical_path_tasks = 0;
  double critical_path_seconds = 0;
  double seconds = 0;  ///< From a model, not a measurement.
  /// Typical pivots, deflations or iteration counts stood in for those that the entries would decide.
  bool depends_on_data = false;
  /// The tiles that the calls use do not fit a rank's GPUs. They would pass through host memory, and the
  /// times leave those copies out.
  bool exceeds_gpu_memory = false;
};

/// A context on which calls submit their tasks as usual, and nothing runs. It lives in this process alone,
/// whatever its grid. Callbacks such as `fill`'s are not called, and the values that calls return mean
/// nothing.
class DryRun {
 public:
  explicit DryRun(const MachineModel& machine);

  [[nodiscard]] const Context& context() const { return context_; }

  /// With the rates and the memory that it assumes in place of zeros.
  [[nodiscard]] MachineModel machine() const;

  /// What the calls that `work` makes on `context()` would cost.
  [[nodiscard]] Forecast forecast(const std::function<void()>& work) const;

 private:
  Context context_;
};

}  // namespace tessera

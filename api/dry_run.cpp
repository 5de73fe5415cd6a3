#include "tessera/dry_run.hpp"

#include "api/call.hpp"
#include "runtime/simulate/simulator.hpp"

namespace tessera {

using detail::Internals;

MachineModel model_of(const Context& context) {
  const detail::Machine& machine = Internals::graph(context).machine();
  detail::require(!machine.is_model(), "this context is a dry run's");
  return {.device = context.device(),
          .grid = machine.grid,
          .devices_per_rank = static_cast<int>(machine.devices / machine.grid_size()),
          .tile = machine.tile,
          .gpu_memory = machine.gpu_allowance,
          .tuning = machine.tuning};
}

DryRun::DryRun(const MachineModel& machine)
    : context_(Internals::context(Internals::own(std::make_unique<detail::Graph>(machine)))) {}

MachineModel DryRun::machine() const {
  const detail::Graph& graph = Internals::graph(context_);
  MachineModel model = static_cast<detail::Simulator&>(graph.executor()).costs().model();
  model.gpu_memory = graph.machine().gpu_allowance;
  return model;
}

Forecast DryRun::forecast(const std::function<void()>& work) const {
  auto& simulator = static_cast<detail::Simulator&>(Internals::graph(context_).executor());
  simulator.start_forecast();
  work();
  return simulator.forecast();
}

}  // namespace tessera

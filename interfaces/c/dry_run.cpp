#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

namespace {

MachineModel machine_of(const tessera_machine& given) {
  const auto one_for_zero = [](int count) { return count == 0 ? 1 : count; };
  return {.device = device_of(given.device) == Device::cpu ? Device::cpu : Device::gpu,
          .grid = {one_for_zero(given.grid_rows), one_for_zero(given.grid_cols)},
          .devices_per_rank = one_for_zero(given.devices_per_rank),
          .tile = given.tile,
          .gpu_memory = given.gpu_memory,
          .flops_per_second = given.flops_per_second,
          .network_bytes_per_second = given.network_bytes_per_second,
          .network_latency = given.network_latency};
}

tessera_forecast summary_of(const Forecast& forecast) {
  return {.peak_bytes = std::ranges::max(forecast.ranks, {}, &RankForecast::peak_bytes).peak_bytes,
          .seconds = forecast.seconds,
          .critical_path_tasks = forecast.critical_path_tasks,
          .critical_path_seconds = forecast.critical_path_seconds,
          .depends_on_data = forecast.depends_on_data,
          .exceeds_gpu_memory = forecast.exceeds_gpu_memory,
          .reserved = {}};
}

tessera_rank_forecast share_of(const RankForecast& rank) {
  return {rank.tasks, rank.flops, rank.messages, rank.bytes_sent, rank.peak_bytes, {}};
}

}  // namespace

tessera_status tessera_context_machine(const tessera_context* context, tessera_machine* machine) {
  return guarded([&] {
    const MachineModel model = model_of(pointee(context, "the context").context);
    pointee(machine, "the result") = {.device = enumerator_of(model.device),
                                      .grid_rows = model.grid.rows,
                                      .grid_cols = model.grid.cols,
                                      .devices_per_rank = model.devices_per_rank,
                                      .tile = model.tile,
                                      .gpu_memory = model.gpu_memory,
                                      .flops_per_second = model.flops_per_second,
                                      .network_bytes_per_second = model.network_bytes_per_second,
                                      .network_latency = model.network_latency,
                                      .reserved = {}};
  });
}

tessera_status tessera_dry_run_create(const tessera_machine* machine, tessera_context** dry_run) {
  return guarded([&] {
    auto& result = pointee(dry_run, "the result");
    const DryRun run(machine_of(options_of(machine)));
    result = new tessera_context{run.context(), run};
  });
}

tessera_status tessera_dry_run_forecast(const tessera_context* dry_run,
                                        tessera_status (*work)(const tessera_context*, void*), void* user,
                                        tessera_forecast* forecast, tessera_rank_forecast* by_rank,
                                        int64_t ranks) {
  tessera_status of_work = TESSERA_SUCCESS;
  const tessera_status of_forecast = guarded([&] {
    const std::optional<DryRun>& run = pointee(dry_run, "the context").dry_run;
    if (!run) throw Error(ErrorKind::invalid_argument, "a forecast needs the context of a dry run");
    auto& calls = pointee(work, "the callback");
    auto& summary = pointee(forecast, "the result");
    if (by_rank != nullptr) require_length(ranks, run->context().ranks(), "the forecast by rank");

    const Forecast result = run->forecast([&] { of_work = calls(dry_run, user); });
    if (of_work != TESSERA_SUCCESS) return;
    summary = summary_of(result);
    if (by_rank != nullptr) std::ranges::transform(result.ranks, by_rank, share_of);
  });
  return of_forecast == TESSERA_SUCCESS ? of_work : of_forecast;
}

#include "bench/result.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tessera::bench {
namespace {

io::Json rank_json(Index tasks, Index messages, Index bytes_sent, Index peak_bytes) {
  return io::Json()
      .set("tasks", tasks)
      .set("messages", messages)
      .set("bytes_sent", bytes_sent)
      .set("peak_bytes", peak_bytes);
}

void add_counts(const Timing& timing, Device device, io::Json& result) {
  const Statistics& all = timing.last_run;
  result.set("tasks", io::Json().set("cpu", all.cpu_tasks).set("cuda", all.cuda_tasks));
  result.set("messages", all.messages).set("bytes_sent", all.bytes_sent);
  result.set("bytes_sent_from_gpus", all.bytes_sent_from_gpus).set("bytes_to_gpus", all.bytes_to_gpus);
  result.set("bytes_from_gpus", all.bytes_from_gpus).set("bytes_between_gpus", all.bytes_between_gpus);
  io::Json ranks = io::Json::array();
  for (const Statistics& rank : timing.last_run_by_rank) {
    ranks.push(rank_json(rank.cpu_tasks + rank.cuda_tasks, rank.messages, rank.bytes_sent,
                         device == Device::gpu ? rank.peak_gpu_bytes : rank.peak_host_bytes));
  }
  result.set("per_rank", ranks);
}

void add_forecast(const Forecast& forecast, Device device, io::Json& result) {
  RankForecast all;
  io::Json ranks = io::Json::array();
  for (const RankForecast& rank : forecast.ranks) {
    all.tasks += rank.tasks;
    all.messages += rank.messages;
    all.bytes_sent += rank.bytes_sent;
    ranks.push(
        rank_json(rank.tasks, rank.messages, rank.bytes_sent, rank.peak_bytes).set("flops", rank.flops));
  }
  const Index on_gpus = device == Device::gpu ? all.tasks : 0;
  result.set("residual", {}).set("model", true).set("depends_on_data", forecast.depends_on_data);
  result.set("exceeds_gpu_memory", forecast.exceeds_gpu_memory);
  result.set("tasks", io::Json().set("cpu", all.tasks - on_gpus).set("cuda", on_gpus));
  result.set("messages", all.messages).set("bytes_sent", all.bytes_sent).set("per_rank", ranks);
  result.set(
      "critical_path",
      io::Json().set("tasks", forecast.critical_path_tasks).set("seconds", forecast.critical_path_seconds));
}

std::string forecast_columns(const Forecast& forecast) {
  const auto most = [&]<class Value>(Value RankForecast::* count) {
    return static_cast<double>(std::ranges::max(forecast.ranks, {}, count).*count);
  };
  return fmt::format(
      "{:>10.5f} {:>9} {:>9.0f} {:>9.3g} {:>9.3g} {:>9.3g}{}{}", forecast.critical_path_seconds,
      forecast.critical_path_tasks, most(&RankForecast::tasks), most(&RankForecast::flops) / 1e12,
      most(&RankForecast::peak_bytes) / 1e9, most(&RankForecast::bytes_sent) / 1e9,
      forecast.depends_on_data ? "  for typical entries" : "",
      forecast.exceeds_gpu_memory ? "  DOES NOT FIT the GPUs: copies from the host are left out" : "");
}

}  // namespace

bool Result::passed() const {
  return timing.residual <= residual_bound && (!peer || peer->timing.residual <= residual_bound);
}

io::Json Result::json() const {
  const double seconds = timing.median();
  io::Json result;
  result.set("operation", operation).set("n", n).set("matrix", matrix).set("tile", tile).set("block", block);
  result.set("seconds", seconds).set("runs", timing.runs).set("gflops", flops / seconds / 1e9);
  result.set("residual", timing.residual).set("passed", passed());
  timing.forecast ? add_forecast(*timing.forecast, device, result) : add_counts(timing, device, result);
  result.set("peer", {}).set("peer_seconds", {}).set("ratio", {});
  if (peer) {
    const double peer_seconds = peer->timing.median();
    result.set("peer", peer->name).set("peer_seconds", peer_seconds).set("ratio", peer_seconds / seconds);
    result.set("peer_version", peer->version)
        .set("peer_setup", peer->setup)
        .set("peer_runs", peer->timing.runs);
    result.set("peer_residual", peer->timing.residual);
  }
  if (!peer_error.empty()) result.set("peer_error", peer_error);
  return result;
}

std::string Result::heading(bool compare, bool dry_run) {
  const std::string text =
      fmt::format("{:<12} {:>8} {:>6} {:>10} {:>9} ", "operation", "n", "tile", "seconds", "Gflop/s");
  if (!dry_run)
    return text + fmt::format("{:>9}{}", "residual", compare ? "  peer seconds  ratio  peer" : "");
  return fmt::format("{:<51}{:<21}the most on any rank\n", "", "critical path") + text +
         fmt::format("{:>10} {:>9} {:>9} {:>9} {:>9} {:>9}", "seconds", "tasks", "tasks", "Tflop", "GB held",
                     "GB sent");
}

std::string Result::line() const {
  const double seconds = timing.median();
  std::string text = fmt::format("{:<12} {:>8} {:>6} {:>10.5f} {:>9.1f} ", operation, n,
                                 tile > 0 ? std::to_string(tile) : "-", seconds, flops / seconds / 1e9);
  text += timing.forecast ? forecast_columns(*timing.forecast) : fmt::format("{:>9.1e}", timing.residual);
  if (peer) {
    const double peer_seconds = peer->timing.median();
    text +=
        fmt::format("  {:>12.5f} {:>6.3f}  {} ({}{}residual {:.1e})", peer_seconds, peer_seconds / seconds,
                    peer->version.empty() ? peer->name : peer->name + " " + peer->version, peer->setup,
                    peer->setup.empty() ? "" : ", ", peer->timing.residual);
  }
  if (!peer_error.empty()) text += "  no peer: " + peer_error;
  if (!passed()) text += fmt::format("  FAILED: a residual is above {:.1e}", residual_bound);
  return text;
}

}  // namespace tessera::bench

#include "bench/result.hpp"

#include <fmt/core.h>

namespace tessera::bench {

bool Result::passed() const {
  return timing.residual <= residual_bound && (!peer || peer->timing.residual <= residual_bound);
}

io::Json Result::json() const {
  const double seconds = timing.median();
  const Statistics& counts = timing.last_run;
  io::Json result;
  result.set("operation", operation).set("n", n).set("matrix", matrix).set("tile", tile);
  result.set("seconds", seconds).set("runs", timing.runs).set("gflops", flops / seconds / 1e9);
  result.set("residual", timing.residual).set("passed", passed());
  result.set("tasks", io::Json().set("cpu", counts.cpu_tasks).set("cuda", counts.cuda_tasks));
  result.set("messages", counts.messages).set("bytes_sent", counts.bytes_sent);
  result.set("peer", {}).set("peer_seconds", {}).set("ratio", {});
  if (peer) {
    const double peer_seconds = peer->timing.median();
    result.set("peer", peer->name).set("peer_seconds", peer_seconds).set("ratio", peer_seconds / seconds);
    result.set("peer_setup", peer->setup).set("peer_runs", peer->timing.runs);
    result.set("peer_residual", peer->timing.residual);
  }
  if (!peer_error.empty()) result.set("peer_error", peer_error);
  return result;
}

std::string Result::heading(bool compare) {
  return fmt::format("{:<10} {:>8} {:>6} {:>10} {:>9} {:>9}{}", "operation", "n", "tile", "seconds",
                     "Gflop/s", "residual", compare ? "  peer seconds  ratio  peer" : "");
}

std::string Result::line() const {
  const double seconds = timing.median();
  std::string text = fmt::format("{:<10} {:>8} {:>6} {:>10.5f} {:>9.1f} {:>9.1e}", operation, n, tile,
                                 seconds, flops / seconds / 1e9, timing.residual);
  if (peer) {
    const double peer_seconds = peer->timing.median();
    text +=
        fmt::format("  {:>12.5f} {:>6.3f}  {} ({}{}residual {:.1e})", peer_seconds, peer_seconds / seconds,
                    peer->name, peer->setup, peer->setup.empty() ? "" : ", ", peer->timing.residual);
  }
  if (!peer_error.empty()) text += "  no peer: " + peer_error;
  if (!passed()) text += fmt::format("  FAILED: a residual is above {:.1e}", residual_bound);
  return text;
}

}  // namespace tessera::bench

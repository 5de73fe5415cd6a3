#include <fmt/format.h>

#include "cli/job.hpp"

namespace tessera::cli {
namespace {

void run_info(Job& job) {
  const Context& context = job.context();
  Report& report = job.report();
  report.set("version", version());
  report.set("transport", io::transport_name(context.transport()));
  report.say("version", version());
  report.say("device", io::device_name(context.device()));
  report.say("ranks", fmt::format("{}, in a grid of {}x{}", context.ranks(), context.grid().rows,
                                  context.grid().cols));
  report.say("transport", io::transport_name(context.transport()));

  io::Json ranks = io::Json::array();
  int cores = 0;
  Index gpus = 0;
  for (int rank = 0; const RankResources& own : context.resources()) {
    ranks.push(io::Json().set("host", own.host).set("cores", own.threads).set("gpus", own.gpus));
    report.say(fmt::format("rank {}", rank++),
               fmt::format("{}: {} core{}, {}{}", own.host, own.threads, own.threads == 1 ? "" : "s",
                           own.gpus.empty() ? "no GPU" : "", fmt::join(own.gpus, ", ")));
    cores += own.threads;
    gpus += std::ssize(own.gpus);
  }
  report.set("cores", cores);
  report.set("gpus", gpus);
  report.set("resources", ranks);
}

}  // namespace

const Command info_command{.name = "info",
                           .summary = "The version, and the ranks, cores and GPUs at hand",
                           .run = run_info,
                           .operands = Operands::none};

}  // namespace tessera::cli

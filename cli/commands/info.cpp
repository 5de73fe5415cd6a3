#include <fmt/format.h>

#include "cli/job.hpp"
#include "io/program/model_rates.hpp"
#include "tessera/checkup.hpp"

namespace tessera::cli {
namespace {

std::string describe_resources(const RankResources& own, bool owns_tiles) {
  return fmt::format("{}: {} core{}, {}{}{}", own.host, own.threads, own.threads == 1 ? "" : "s",
                     own.gpus.empty() ? "no GPU" : "", fmt::join(own.gpus, ", "),
                     owns_tiles ? "" : ", no tiles");
}

std::string describe_measures(const RankCheckup& own) {
  std::string text = own.gpus.empty() ? "" : fmt::format("; GPU {}", fmt::join(own.gpus, ", "));
  text += fmt::format("; transport {}", io::transport_name(own.transport));
  if (own.bytes_per_second > 0) text += fmt::format(", {:.3g} GB/s", own.bytes_per_second / 1e9);
  if (own.flops_per_second > 0) text += fmt::format("; {:.0f} Gflop/s a device", own.flops_per_second / 1e9);
  return text;
}

void report_checkup(Report& report, const Checkup& checkup) {
  const std::string flags = io::rates_as_flags(checkup.machine);
  report.set("rates", io::rates_json(checkup.machine));
  report.set("dry_run_flags", flags);
  report.set("problems", checkup.problems);
  if (checkup.ranks.size() > 1) report.say("exchange", "every two ranks have sent each other a tile, intact");
  report.say("dry run", flags);
  for (const std::string& problem : checkup.problems) report.say("problem", problem);
  if (checkup.problems.empty()) report.say("problems", "none found");
}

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

  std::optional<Checkup> checkup;
  if (job.arguments().has("--check")) checkup = check_up(context);
  const std::vector<int> grid_ranks = context.grid_ranks();
  io::Json ranks = io::Json::array();
  int cores = 0;
  Index gpus = 0;
  for (int rank = 0; const RankResources& own : context.resources()) {
    const bool owns_tiles = std::ranges::binary_search(grid_ranks, rank);
    io::Json entry;
    entry.set("host", own.host).set("cores", own.threads).set("gpus", own.gpus).set("owns_tiles", owns_tiles);
    std::string text = describe_resources(own, owns_tiles);
    if (checkup) {
      const RankCheckup& measures = checkup->ranks[static_cast<std::size_t>(rank)];
      entry.set("gpu_numbers", measures.gpus).set("transport", io::transport_name(measures.transport));
      entry.set("device_rate", measures.flops_per_second).set("sending_rate", measures.bytes_per_second);
      text += describe_measures(measures);
    }
    ranks.push(entry);
    report.say(fmt::format("rank {}", rank++), text);
    cores += own.threads;
    gpus += owns_tiles ? std::ssize(own.gpus) : 0;
  }
  report.set("cores", cores);
  report.set("gpus", gpus);
  report.set("resources", ranks);
  if (checkup) report_checkup(report, *checkup);
}

}  // namespace

const Command info_command{
    .name = "info",
    .summary = "The version, and the ranks, cores and GPUs at hand; --check tries them",
    .run = run_info,
    .operands = Operands::none,
    .flags = {{"--check", "Exchange tiles between all ranks, time them, and name what is wrong"}}};

}  // namespace tessera::cli

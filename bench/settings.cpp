#include "bench/settings.hpp"

#include <algorithm>
#include <map>

#include "bench/operations/table.hpp"
#include "io/builtin/test_matrix.hpp"
#include "io/program/parser.hpp"

namespace tessera::bench {
namespace {

void add_dry_run_options(CLI::App& app, bool& dry_run, MachineModel& model) {
  CLI::Option* const flag =
      app.add_flag("--dry-run", dry_run,
                   "Model the run on the grid, GPUs and threads given, without making it")
          ->excludes("--compare", "--trace");
  const auto add = [&](const char* option, double& value, const char* unit, const char* help) {
    io::add_positive(app, option, value, help)->type_name(unit)->needs(flag);
  };
  add("--device-rate", model.flops_per_second, "FLOP/S",
      "Of large products on one GPU or core, in the model");
  add("--network-rate", model.network_bytes_per_second, "BYTE/S", "Into and out of each node, in the model");
  add("--network-latency", model.network_latency, "SECONDS", "Of a message, in the model");
  io::add_count(app, "--ranks-per-node", model.ranks_per_node,
                "That share a node, in the model; the default is 1");
  app.get_option("--ranks-per-node")->needs(flag);
  add("--node-link-rate", model.node_link_bytes_per_second, "BYTE/S",
      "Into and out of each rank within a node, in the model");
}

void add_tuning_options(CLI::App& app, Tuning& tuning) {
  io::add_count(app, "--lookahead", tuning.lookahead, "Steps by which panels may run ahead of the updates");
  io::add_count(app, "--qr-panel", tuning.qr_panel, "The widest panel of QR");
  io::add_count(app, "--band", tuning.band, "The band of eigenvalues and singular values");
  io::add_count(app, "--sends-in-flight", tuning.sends_in_flight,
                "Messages that a rank hands to the network at a time");
  io::add_count(app, "--generator-piece", tuning.generator_piece,
                "The fewest entries of generators that get a rank of their own");
  io::add_count(app, "--chase-range", tuning.chase_range,
                "The fewest columns of a band whose bulges a rank or a GPU chases");
  const std::map<std::string, Broadcast> shapes{
      {"auto", Broadcast::automatic}, {"chain", Broadcast::chain}, {"binomial", Broadcast::binomial}};
  app.add_option_function<std::string>(
         "--broadcast", [&tuning, shapes](const std::string& name) { tuning.broadcast = shapes.at(name); },
         "How a tile reaches several ranks")
      ->check(CLI::IsMember(shapes))
      ->option_text("auto|chain|binomial");
}

std::string list_of_operations(const std::vector<std::string>& names) {
  constexpr std::size_t in_a_line = 10;
  std::string text = "Operations:";
  for (std::size_t k = 0; k < names.size(); ++k) text += (k % in_a_line == 0 ? "\n  " : " ") + names[k];
  return text + "\n\n";
}

MachineModel with_run_options(MachineModel model, const Options& options) {
  if (options.device == Device::cpu) model.device = Device::cpu;
  if (options.grid != Grid{}) model.grid = options.grid;
  model.devices_per_rank = std::max(model.device == Device::cpu ? options.threads : options.gpus, 1);
  model.tile = options.tile;
  model.tuning = options.tuning;
  model.gpu_memory = options.gpu_memory;
  return model;
}

}  // namespace

Settings parse_settings(io::Words words) {
  Settings settings;
  std::vector<std::string> sizes;
  bool values_only = false;
  bool dry_run = false;
  MachineModel model;
  std::vector<std::string> names;
  for (const Operation* operation : operations()) names.emplace_back(operation->name);

  CLI::App app("Times Tessera's operations, and checks their results.", "tessera-bench");
  app.add_option("operation", settings.operations, "One, or several with commas")
      ->required()
      ->delimiter(',')
      ->check(CLI::IsMember(names))
      ->option_text("NAME[,NAME...]");
  app.add_option("--n", sizes, "Orders of the matrix")
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("N[,N...]");
  app.add_flag("--compare", settings.compare, "Time cuSOLVER, ScaLAPACK, LAPACK or Levinson's recursion too");
  app.add_flag("--complex", settings.complex, "Use complex numbers");
  app.add_flag("--values-only", values_only, "Time eig-values for eig, and so on");
  app.add_option("--matrix", settings.matrix, "A built-in matrix, for the operation's own")
      ->type_name("NAME");
  io::add_count(app, "--block", settings.block,
                "Make a Toeplitz matrix block Toeplitz, with blocks of this order");
  io::add_count(app, "--repeat", settings.repeat, "Timed runs, after one to warm up; the default is 3");
  app.add_flag("--cold", settings.cold, "Do not warm up: the first run pays for handles and memory");
  io::add_run_options(app, settings.run);
  add_tuning_options(app, settings.run.context.tuning);
  add_dry_run_options(app, dry_run, model);
  app.footer(list_of_operations(names) + io::TestMatrix::catalogue());
  io::parse_words(app, words);
  if (dry_run) settings.dry_run = with_run_options(model, settings.run.context);

  for (std::string& name : settings.operations) {
    if (!values_only) break;
    if (std::ranges::count(names, name + "-values") == 0)
      throw Error(ErrorKind::invalid_argument, name + " takes no --values-only");
    name += "-values";
  }
  for (const std::string& size : sizes) settings.sizes.push_back(io::parse_count<Index>("--n", size));
  return settings;
}

}  // namespace tessera::bench

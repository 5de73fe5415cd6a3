// tessera-bench: docs/command.md describes it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>
#include <optional>

#include "bench/hardware.hpp"
#include "bench/result.hpp"
#include "bench/settings.hpp"
#include "io/files/output_file.hpp"
#include "io/program/model_rates.hpp"
#include "io/program/trace.hpp"
#include "tessera/error.hpp"

namespace tessera::bench {
namespace {

template <Scalar T>
Result measure(const Operation& operation, Problem<T>& problem, Stopwatch stopwatch, bool compare) {
  const auto& contest = std::get<Contest<T>>(operation.contests);
  const auto n = static_cast<double>(problem.n());
  Result result;
  result.operation = operation.name;
  result.matrix = problem.source().name();
  result.n = problem.n();
  result.block = problem.source().block();
  result.flops = contest.flops(n) * (is_complex<T> ? 4 : 1);
  if (contest.grows_with_blocks) result.flops *= static_cast<double>(result.block);
  result.residual_bound = contest.residual_bound(n) * std::numeric_limits<Real<T>>::epsilon();
  result.timing = contest.tessera(problem, stopwatch);
  result.tile = problem.tile();
  result.device = problem.context().device();
  stopwatch.trace = nullptr;
  try {
    if (compare) result.peer = contest.peer(problem, stopwatch);
  } catch (const Error& error) {
    result.peer_error = error.what();
  }
  return result;
}

// Operations that follow each other on the same matrix share it.
template <Scalar T>
void measure_all(const Settings& settings, const Stopwatch& stopwatch,
                 const std::function<void(const Result&)>& report) {
  const auto table = operations();
  for (const Index n : settings.sizes) {
    std::optional<Problem<T>> problem;
    for (const std::string& name : settings.operations) {
      const Operation& operation = **std::ranges::find(table, name, &Operation::name);
      const std::string_view matrix = settings.matrix.empty() ? operation.matrix : settings.matrix;
      if (!problem || problem->source().name() != matrix) {
        problem.emplace(stopwatch.context, io::TestMatrix(matrix, n).in_blocks(settings.block));
      }
      report(measure(operation, *problem, stopwatch, settings.compare));
    }
  }
}

int run_benchmarks(const Settings& settings) {
  // For a dry run, the launcher's ranks only settle who prints.
  const Context launched = io::start_context(
      settings.dry_run ? io::RunOptions{.context = {.device = Device::cpu, .threads = 1}} : settings.run);
  std::optional<DryRun> dry_run;
  const Context& context = settings.dry_run ? dry_run.emplace(*settings.dry_run).context() : launched;
  const Hardware hardware = dry_run ? hardware_of(*dry_run) : hardware_of(context);
  const io::ScalarType type{settings.run.single, settings.complex};
  const Grid grid = context.grid();
  const std::string_view device = io::device_name(context.device());
  const auto print = [&](bool json, const std::string& line) {
    if (launched.rank() == 0 && json == settings.run.json) std::cout << line << '\n' << std::flush;
  };

  std::optional<io::OutputFile> trace_file;
  std::vector<TraceEvent> trace;
  if (!settings.run.trace.empty()) trace_file.emplace(context, settings.run.trace);
  const Stopwatch stopwatch{context, settings.repeat, !settings.cold, trace_file ? &trace : nullptr,
                            dry_run ? &*dry_run : nullptr};

  const std::string method = dry_run ? fmt::format("{} devices: a model, not a measurement", hardware.devices)
                                     : fmt::format("median of {}", settings.repeat);
  print(false, fmt::format("{}, {}, grid {}x{}, {}\n{}", type.name(), device, grid.rows, grid.cols, method,
                           Result::heading(settings.compare, dry_run.has_value())));
  io::Json results = io::Json::array();
  bool passed = true;
  bool has_results = false;
  try {
    type.dispatch([&]<Scalar T>() {
      measure_all<T>(settings, stopwatch, [&](const Result& result) {
        print(false, result.line());
        results.push(result.json());
        has_results = true;
        passed = passed && result.passed();
      });
    });
  } catch (const Error&) {
    // Standard output will hold the error alone, and the finished results may have taken hours.
    if (has_results && settings.run.json && launched.rank() == 0)
      std::cerr << "Results before the error: " << results.dump() << '\n';
    throw;
  }

  if (trace_file) {
    trace_file->write(io::trace_json(trace));
    trace_file->commit();
  }
  io::Json report;
  report.set("type", type.name()).set("device", device).set("ranks", context.ranks());
  report.set("version", version()).set("hardware", hardware.name).set("nodes", hardware.nodes);
  if (dry_run) report.set("rates", io::rates_json(dry_run->machine()));
  report.set("devices", hardware.devices).set("transport", io::transport_name(context.transport()));
  report.set("grid", std::vector{grid.rows, grid.cols}).set("results", results);
  print(true, report.dump());
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  using namespace tessera;
  const std::vector<std::string> words(argv + 1, argv + argc);
  return io::run_program("tessera-bench", words, std::cout, std::cerr,
                         [&] { return bench::run_benchmarks(bench::parse_settings(words)); });
}

// The options that both programs take. CLI11 is slow to compile: one file of each program includes this.
#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/files/lines.hpp"
#include "io/files/number.hpp"
#include "io/program/program.hpp"
#include "tessera/error.hpp"

namespace tessera::io {

/// Decimal digits alone: CLI11's own conversion would read 010 as 8.
template <std::integral T>
T parse_count(std::string_view option, std::string_view text) {
  const Index count = parse_natural(text).value_or(0);
  if (count < 1 || !std::in_range<T>(count)) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} needs a whole number from 1, not '{}'", option, text));
  }
  return static_cast<T>(count);
}

template <std::integral T>
void add_count(CLI::App& app, const std::string& option, T& count, const std::string& help) {
  const auto store = [option, &count](const std::string& text) { count = parse_count<T>(option, text); };
  app.add_option_function<std::string>(option, store, help)->type_name("N");
}

/// CLI11's own check lets a NaN pass, and prints the largest double in full.
inline CLI::Option* add_positive(CLI::App& app, const std::string& option, double& value,
                                 const std::string& help) {
  const auto store = [option, &value](double given) {
    if (!std::isfinite(given) || given <= 0) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("{} needs a number above 0, not {}", option, given));
    }
    value = given;
  };
  return app.add_option_function<double>(option, store, help);
}

/// A shell variable that is not set leaves an empty word, or none and so the next option.
inline CLI::Option* add_path(CLI::App& app, const std::string& option, std::string& path,
                             const std::string& help) {
  const auto store = [option, &path](const std::string& text) {
    if (text.empty() || text.starts_with("--")) {
      throw Error(ErrorKind::invalid_argument, fmt::format("{} needs a path, not '{}'", option, text));
    }
    path = text;
  };
  return app.add_option_function<std::string>(option, store, help)->type_name("FILE");
}

inline Grid parse_grid(std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) {
    throw Error(ErrorKind::invalid_argument, fmt::format("--grid needs PxQ, such as 2x3, not '{}'", text));
  }
  return {parse_count<int>("--grid", text.substr(0, cross)),
          parse_count<int>("--grid", text.substr(cross + 1))};
}

inline Index parse_bytes(std::string_view option, std::string_view text) {
  if (const std::optional<Index> bytes = bytes_named(text)) return *bytes;
  throw Error(ErrorKind::invalid_argument,
              fmt::format("{} needs a size such as 8GB, not '{}'", option, text));
}

inline void add_run_options(CLI::App& app, RunOptions& options) {
  const auto add = [&](const char* option, const char* values, const char* help,
                       const std::function<void(const std::string&)>& store) {
    return app.add_option_function<std::string>(option, store, help)->type_name(values);
  };
  const auto one_of = [](std::vector<std::string> values) {
    return CLI::IsMember(std::move(values)).description("");
  };
  Options& context = options.context;
  const std::string usual_group = app.option_defaults()->get_group();
  app.option_defaults()->group("Run options");

  add("--device", "auto|cpu|gpu", "Where to compute", [&](const std::string& device) {
    if (device != "auto") context.device = device == "gpu" ? Device::gpu : Device::cpu;
  })->check(one_of({"auto", "cpu", "gpu"}));
  add("--precision", "single|double", "The default is double", [&](const std::string& precision) {
    options.single = precision == "single";
  })->check(one_of({"single", "double"}));
  add_count(app, "--tile", context.tile, "Rows and columns of a tile");
  add("--grid", "PxQ", "Rows and columns of ranks",
      [&](const std::string& grid) { context.grid = parse_grid(grid); });
  add_count(app, "--threads", context.threads, "CPU workers of each rank");
  add_count(app, "--gpus", context.gpus, "The most GPUs that a rank takes");
  add("--gpu-memory", "SIZE", "What a rank may fill of each GPU, such as 8GB",
      [&](const std::string& size) { context.gpu_memory = parse_bytes("--gpu-memory", size); });
  add("--transport", "auto|mpi|nccl|host", "How tiles travel between ranks",
      [&](const std::string& transport) {
        for (const Transport each : {Transport::mpi, Transport::nccl, Transport::host}) {
          if (transport == transport_name(each)) context.transport = each;
        }
      })
      ->check(one_of({"auto", "mpi", "nccl"}));
  add_path(app, "--trace", options.trace, "Write a timeline that Perfetto opens");
  app.add_flag("--json", options.json, "Print one JSON object");
  app.option_defaults()->group(usual_group);
}

/// Throws `invalid_argument`, or the Answer to --help and --version.
inline void parse_words(CLI::App& app, Words words) {
  app.set_version_flag("--version", fmt::format("{} {}", app.get_name(), version()));
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion& version) {
    throw Answer{fmt::format("{}\n", version.what())};
  } catch (const CLI::Success&) {
    throw Answer{app.help()};
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} (see --help)", error.what()));
  }
}

}  // namespace tessera::io

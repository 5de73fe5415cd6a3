#include "cli/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <string>

#include "io/files/provenance.hpp"

namespace tessera::cli {
namespace {

namespace fs = std::filesystem;

// A letter names each file.
struct ResultSet {
  std::string_view command;
  std::string_view names;
  std::string_view values{};  // those that --values-only leaves
};

constexpr auto result_sets = std::to_array<ResultSet>({{"solve", "x"},
                                                       {"inv", "X"},
                                                       {"chol", "L"},
                                                       {"lu", "LUp"},
                                                       {"qr", "QR"},
                                                       {"ldl", "LDp"},
                                                       {"eig", "wV", "w"},
                                                       {"svd", "UsV", "s"},
                                                       {"polar", "UH"},
                                                       {"bidiag", "QdeP"}});

std::string_view result_names(const Arguments& arguments) {
  const auto* const set = std::ranges::find(result_sets, arguments.command->name, &ResultSet::command);
  if (set == result_sets.end() || arguments.out.empty()) return {};
  return arguments.has("--values-only") ? set->values : set->names;
}

Paths paths_of(const Arguments& arguments, std::string_view names, std::span<const std::string> formats) {
  Paths paths;
  for (const char name : names) {
    for (const std::string& format : formats)
      paths.push_back(fs::path(arguments.out) / fmt::format("{}.{}", name, format));
  }
  return paths;
}

Paths new_results(const Arguments& arguments) {
  return paths_of(arguments, result_names(arguments), {&arguments.format, 1});
}

// Files are compared by their inodes, and those that are yet to be made by their folders and names.
bool is_among(const fs::path& path, const auto& others) {
  std::error_code missing;
  return std::ranges::any_of(others, [&](const fs::path& other) {
    return fs::equivalent(path, other, missing) ||
           (path.filename() == other.filename() &&
            fs::equivalent(path.parent_path() / ".", other.parent_path() / ".", missing));
  });
}

bool is_there(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

}  // namespace

fs::path result_path(const Arguments& arguments, std::string_view name) {
  if (name.size() != 1 || result_names(arguments).find(name) == std::string_view::npos)
    throw Error(ErrorKind::output,
                fmt::format("{} is not listed among the results of {}", name, arguments.command->name));
  return paths_of(arguments, name, {&arguments.format, 1}).front();
}

void refuse_clashes(const Arguments& arguments) {
  const Paths results = new_results(arguments);
  const std::string& trace = arguments.run.trace;
  for (const std::string& input : arguments.inputs()) {
    const bool by_trace = !trace.empty() && is_among(input, std::array{trace});
    if (!by_trace && !is_among(input, results)) continue;
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} would replace its own input {}; name another {}",
                            by_trace ? "--trace" : "--out", input, by_trace ? "file" : "folder"));
  }
  if (!trace.empty() && is_among(trace, results))
    throw Error(ErrorKind::invalid_argument,
                fmt::format("--trace would replace the result {}; name another file", trace));
}

Paths stale_results(const Arguments& arguments) {
  const Paths results = new_results(arguments);
  if (results.empty()) return {};
  std::set<fs::path> found;
  std::set<fs::path> related;  // to the new files, by their command or by a run that these replace in part
  for (const ResultSet& set : result_sets) {
    const Paths paths = paths_of(arguments, set.names, output_formats());
    const auto is_replaced = [&](const fs::path& path) {
      return is_there(path) && std::ranges::count(results, path) > 0;
    };
    if (set.command == arguments.command->name || std::ranges::any_of(paths, is_replaced))
      related.insert(paths.begin(), paths.end());
    std::ranges::copy_if(paths, std::inserter(found, found.end()), is_there);
  }

  // A run whose result is an input of this one is still in use.
  const std::vector<std::string> inputs = arguments.inputs();
  const bool in_use = std::ranges::any_of(
      found, [&](const fs::path& path) { return is_among(path, inputs) && io::is_untouched_output(path); });
  Paths stale;
  std::vector<std::string> unknown;
  for (const fs::path& path : found) {
    if (is_among(path, results) || is_among(path, inputs) || is_among(path, std::array{arguments.run.trace}))
      continue;
    if (!in_use && io::is_untouched_output(path)) {
      stale.push_back(path);
    } else if (related.contains(path)) {
      unknown.push_back(path.filename());
    }
  }
  if (unknown.empty()) return stale;
  throw Error(ErrorKind::invalid_argument,
              fmt::format("{} holds {}, which would pass for a part of the new result and may be your own; "
                          "move or remove {}, or give --out another folder",
                          arguments.out, fmt::join(unknown, ", "), unknown.size() == 1 ? "it" : "them"));
}

Paths remove_stale(const Paths& stale) {
  Paths removed;
  for (const fs::path& path : stale) {
    std::error_code failure;
    if (io::is_untouched_output(path) && fs::remove(path, failure)) removed.push_back(path);
    if (failure)
      throw Error(ErrorKind::output,
                  fmt::format("cannot remove {}, of an older run: {}", path.string(), failure.message()));
  }
  return removed;
}

}  // namespace tessera::cli

// What a run will write, and what that means for the files that are there. Only rank 0 makes these calls.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"

namespace tessera::cli {

using Paths = std::vector<std::filesystem::path>;

/// Where the result of this name goes. Any rank may ask.
[[nodiscard]] std::filesystem::path result_path(const Arguments& arguments, std::string_view name);

/// Throws `invalid_argument` if an output would replace an input or another output, by whatever path.
void refuse_clashes(const Arguments& arguments);

/// The files of older runs in --out that this one does not replace. Throws `invalid_argument` for one that
/// would pass for a part of the new result, but may be the user's own.
[[nodiscard]] Paths stale_results(const Arguments& arguments);

/// Leaves those that have changed meanwhile, and returns the others. Throws `output`.
[[nodiscard]] Paths remove_stale(const Paths& stale);

}  // namespace tessera::cli

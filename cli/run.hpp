#pragma once

#include <iosfwd>

#include "io/program/program.hpp"

namespace tessera::cli {

/// The `tessera` command, on all ranks of the world. Rank 0 prints, and all return the same exit code.
[[nodiscard]] int run(io::Words words, std::ostream& out, std::ostream& err);

}  // namespace tessera::cli

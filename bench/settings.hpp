#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/program/program.hpp"
#include "tessera/dry_run.hpp"
#include "tessera/types.hpp"

namespace tessera::bench {

struct Settings {
  std::vector<std::string> operations;
  std::vector<Index> sizes;
  std::string matrix;  ///< Empty for each operation's own.
  int repeat = 3;
  Index block = 1;
  bool cold = false;
  bool compare = false;
  bool complex = false;
  io::RunOptions run;
  std::optional<MachineModel> dry_run;
};

[[nodiscard]] Settings parse_settings(io::Words words);

}  // namespace tessera::bench

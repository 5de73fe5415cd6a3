// A machine's rates, under the names of the dry run's flags.
#pragma once

#include <string>

#include "io/program/json.hpp"
#include "tessera/dry_run.hpp"

namespace tessera::io {

/// Both leave out the rates that are 0.
[[nodiscard]] Json rates_json(const MachineModel& model);
[[nodiscard]] std::string rates_as_flags(const MachineModel& model);

}  // namespace tessera::io

#pragma once

#include <string>

#include "tessera/dry_run.hpp"

namespace tessera::bench {

/// What the grid computes on.
struct Hardware {
  std::string name;   ///< Of its GPUs, or of this rank's processor.
  Index devices = 0;  ///< GPUs, or CPU workers.
  Index nodes = 0;
};

/// Collective.
[[nodiscard]] Hardware hardware_of(const Context& context);
[[nodiscard]] Hardware hardware_of(const DryRun& dry_run);

}  // namespace tessera::bench

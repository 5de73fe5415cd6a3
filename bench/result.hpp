#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bench/operations/table.hpp"
#include "io/program/json.hpp"

namespace tessera::bench {

/// One operation at one size.
struct Result {
  std::string_view operation;
  std::string matrix;
  Index n = 0;
  Index tile = 0;
  Index block = 1;
  Device device = Device::cpu;
  double flops = 0;
  double residual_bound = 0;
  Timing timing;
  std::optional<PeerTiming> peer;
  std::string peer_error;  ///< Why --compare gave no peer.

  [[nodiscard]] bool passed() const;
  [[nodiscard]] io::Json json() const;

  [[nodiscard]] static std::string heading(bool compare, bool dry_run);
  [[nodiscard]] std::string line() const;
};

}  // namespace tessera::bench

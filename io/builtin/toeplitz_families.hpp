// Toeplitz matrices whose determinants are known at every order.
#pragma once

#include <span>
#include <string_view>

#include "io/builtin/blocks.hpp"
#include "tessera/types.hpp"

namespace tessera::io {

struct ToeplitzFamily {
  std::string_view name;
  std::string_view summary;
  ToeplitzEntries<double> (*entries)(Index n);
  LogDet<double> (*log_det)(Index n);  ///< For n ≥ 1.
  /// Throws `invalid_argument` if the family has no member of this order.
  void (*check_order)(Index n) = nullptr;
};

[[nodiscard]] std::span<const ToeplitzFamily> toeplitz_families();

}  // namespace tessera::io

// Toeplitz matrices whose determinants are known at every order.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "tessera/types.hpp"

namespace tessera::io {

/// T(i, j) = t(i − j)
using Diagonals = std::function<double(Index k)>;

struct ToeplitzFamily {
  std::string_view name;
  std::string_view summary;
  Diagonals (*diagonals)(Index n);
  LogDet<double> (*log_det)(Index n);  ///< For n ≥ 1.
  /// Throws `invalid_argument` if the family has no member of this order.
  void (*check_order)(Index n) = nullptr;
};

[[nodiscard]] std::span<const ToeplitzFamily> toeplitz_families();

}  // namespace tessera::io

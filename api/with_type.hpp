#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "tessera/types.hpp"

namespace tessera::detail {

// The name of a call that takes the caller's scalars. Ranks that differ in T then make different calls, which
// sizeof(T) would not tell for float64 and complex64.
template <Scalar T>
std::string with_type(std::string_view call) {
  return fmt::format("{} ({}{})", call, is_complex<T> ? "complex" : "float", 8 * sizeof(T));
}

}  // namespace tessera::detail

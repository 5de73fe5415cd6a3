#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace tessera::detail {

// For a loss that no exception could carry to the other ranks. The launcher then ends them too.
[[noreturn]] inline void end_job(std::string_view cause) {
  fmt::print(stderr, "tessera: {}\n", cause);
  std::_Exit(3);
}

}  // namespace tessera::detail

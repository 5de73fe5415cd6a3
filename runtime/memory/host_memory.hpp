#pragma once

#include "tessera/types.hpp"

namespace tessera::detail {

// Aligned to a cache line, and counted in memory_usage(). Null if there is none.
[[nodiscard]] void* allocate_on_host(Index bytes);
void free_on_host(void* block, Index bytes);

}  // namespace tessera::detail

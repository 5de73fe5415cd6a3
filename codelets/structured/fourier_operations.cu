#include "codelets/entrywise/entries.cuh"
#include "codelets/structured/fourier_operations.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {

TESSERA_INSTANTIATE_FOR(for_each_entry, Spread);
TESSERA_INSTANTIATE_FOR(for_each_entry, Collect);
TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, Mix);

}  // namespace tessera::detail::gpu

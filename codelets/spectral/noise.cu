#include "codelets/entrywise/entries.cuh"
#include "codelets/spectral/noise.hpp"

namespace tessera::detail::gpu {

TESSERA_INSTANTIATE_FOR(for_each_entry, AddNoise);

}  // namespace tessera::detail::gpu

#include "codelets/cuda/entries.cuh"
#include "codelets/reflector_entries.hpp"

namespace tessera::detail::gpu {

TESSERA_INSTANTIATE_FOR(for_each_entry, ScaleRows);
TESSERA_INSTANTIATE_FOR(for_each_entry, SplitDigits);
TESSERA_INSTANTIATE_FOR(summarize_columns, SquaredDistanceFromIdentity);

}  // namespace tessera::detail::gpu

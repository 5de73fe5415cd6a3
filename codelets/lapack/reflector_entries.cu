#include "codelets/entrywise/entries.cuh"
#include "codelets/lapack/reflector_entries.hpp"

namespace tessera::detail::gpu {

TESSERA_INSTANTIATE_FOR(for_each_entry, ScaleRows);
TESSERA_INSTANTIATE_FOR(for_each_entry, SplitDigits);
TESSERA_INSTANTIATE_FOR(summarize_columns, SquaredDistanceFromIdentity);

}  // namespace tessera::detail::gpu

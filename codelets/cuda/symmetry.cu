#include "codelets/cuda/entries.cuh"
#include "codelets/fingerprint.hpp"
#include "codelets/symmetry_measures.hpp"

namespace tessera::detail::gpu {

TESSERA_INSTANTIATE_FOR(summarize_columns, Fingerprint);
TESSERA_INSTANTIATE_FOR(summarize_columns, WeightedEntry);
TESSERA_INSTANTIATE_FOR(summarize_columns, Mismatch);

}  // namespace tessera::detail::gpu

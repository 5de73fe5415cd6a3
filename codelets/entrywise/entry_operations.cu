#include "codelets/entrywise/entries.cuh"
#include "codelets/entrywise/entry_operations.hpp"

namespace tessera::detail::gpu {

TESSERA_INSTANTIATE_FOR(for_each_entry, Copy);
TESSERA_INSTANTIATE_FOR(for_each_entry, Assign);
TESSERA_INSTANTIATE_FOR(for_each_entry, AddScaled);
TESSERA_INSTANTIATE_FOR(for_each_entry, KeepRealPart);
TESSERA_INSTANTIATE_FOR(for_each_entry, ScaleByPowersOfTwo);
TESSERA_INSTANTIATE_FOR(for_each_entry, CopyScaled);
TESSERA_INSTANTIATE_FOR(for_each_entry, PickColumns);
TESSERA_INSTANTIATE_FOR(for_each_entry, GatherRows);
TESSERA_INSTANTIATE_FOR(for_each_entry, ScatterRows);
TESSERA_INSTANTIATE_FOR(summarize_columns, Magnitude);
TESSERA_INSTANTIATE_FOR(summarize_columns, WeightedMagnitude);
TESSERA_INSTANTIATE_FOR(summarize_columns, RelativeMagnitude);
TESSERA_INSTANTIATE_FOR(summarize_columns, SquaredRatio);
TESSERA_INSTANTIATE_FOR(summarize_columns, PartOfProduct);
TESSERA_INSTANTIATE_FOR(summarize_columns, BiasedExponent);

}  // namespace tessera::detail::gpu

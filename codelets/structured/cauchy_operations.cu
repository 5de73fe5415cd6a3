#include "codelets/entrywise/entries.cuh"
#include "codelets/structured/cauchy_operations.hpp"

namespace tessera::detail::gpu {

TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, cauchy::Tabulate);
TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, cauchy::NumberLines);
TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, cauchy::Harvest);
TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, cauchy::Select);
TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, cauchy::Repeat);
TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, cauchy::Trade);
TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, cauchy::PartialGram);
TESSERA_INSTANTIATE_REAL_FOR(for_each_entry, cauchy::ChangeBasis);

}  // namespace tessera::detail::gpu

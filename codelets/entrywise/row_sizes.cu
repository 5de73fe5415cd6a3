#include "codelets/entrywise/entries.cuh"
#include "codelets/entrywise/row_sizes.hpp"

namespace tessera::detail::gpu {

template void for_each_entry(Worker&, const Region&, Band, StartFromSizes);
template void for_each_entry(Worker&, const Region&, Band, KeepLargest);
template void summarize_columns(Worker&, const Region&, Band, Index, AtLeast, ColumnSummary*);
TESSERA_INSTANTIATE_FOR(for_each_entry, WeighRows);

}  // namespace tessera::detail::gpu

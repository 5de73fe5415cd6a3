#include "codelets/entrywise/entries.cuh"
#include "codelets/mixed/operations.hpp"
#include "codelets/mixed/precisions.hpp"

namespace tessera::detail::gpu {

template <Scalar T>
using Rescale = ConvertScaled<T, T>;
template <Scalar T>
using ToSingle = ConvertScaled<T, Single<T>>;

TESSERA_INSTANTIATE_DOUBLE_FOR(for_each_entry, Rescale);
TESSERA_INSTANTIATE_DOUBLE_FOR(for_each_entry, ToSingle);
TESSERA_INSTANTIATE_DOUBLE_FOR(for_each_entry, Widen);
TESSERA_INSTANTIATE_DOUBLE_FOR(for_each_entry, AddColumnMultiples);
TESSERA_INSTANTIATE_DOUBLE_FOR(summarize_columns, ScaledSquare);
TESSERA_INSTANTIATE_DOUBLE_FOR(summarize_columns, DotTerm);

}  // namespace tessera::detail::gpu

// The tasks of one merge of divide and conquer, besides its products.
#pragma once

#include "codelets/shared_array.hpp"
#include "codelets/spectral/merge_vectors.hpp"
#include "codelets/spectral/tabulate.hpp"

namespace tessera::detail {

void find_secular_roots(const SharedArray<double>& poles, const SharedArray<double>& squares,
                        const Table<SecularRoot>& roots);

void recompute_weights(const SharedArray<double>& poles, const SharedArray<SecularRoot>& roots,
                       const Table<double>& weights);

void measure_secular_vectors(const SharedArray<double>& poles, const SharedArray<double>& weights,
                             const SharedArray<SecularRoot>& roots, const Table<double>& lengths);

template <std::floating_point R>
void form_merge_vectors(Priority priority, const SharedArray<MergeRow>& rows,
                        const SharedArray<MergeColumn>& columns, const Tile<R>& tile);

}  // namespace tessera::detail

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

template <std::floating_point R, class Column>
void form_merge_vectors(const SharedArray<MergeRow>& rows, const SharedArray<Column>& columns,
                        const Tile<R>& tile) {
  submit(
      {"merge vectors"},
      [=](auto& worker, Block<R> block) {
        for_each_entry(worker, block, Band::all(),
                       FormMergeVectors<R, Column>{rows.on(worker), columns.on(worker), block});
      },
      write(tile));
}

}  // namespace tessera::detail

#include "codelets/spectral/merge.hpp"

#include "tiles/instantiate.hpp"

namespace tessera::detail {

void find_secular_roots(const SharedArray<double>& poles, const SharedArray<double>& squares,
                        const Table<SecularRoot>& roots) {
  tabulate("secular roots", roots,
           [=](auto& worker) { return FindSecularRoot{poles.on(worker), squares.on(worker), poles.size()}; });
}

void recompute_weights(const SharedArray<double>& poles, const SharedArray<SecularRoot>& roots,
                       const Table<double>& weights) {
  tabulate("secular weights", weights,
           [=](auto& worker) { return RecomputeWeight{poles.on(worker), roots.on(worker), poles.size()}; });
}

void measure_secular_vectors(const SharedArray<double>& poles, const SharedArray<double>& weights,
                             const SharedArray<SecularRoot>& roots, const Table<double>& lengths) {
  tabulate("secular lengths", lengths, [=](auto& worker) {
    return SecularVectorLength{poles.on(worker), weights.on(worker), roots.on(worker), poles.size()};
  });
}

template <std::floating_point R>
void form_merge_vectors(Priority priority, const SharedArray<MergeRow>& rows,
                        const SharedArray<MergeColumn>& columns, const Tile<R>& tile) {
  submit(
      {"merge vectors", priority},
      [=](auto& worker, Block<R> block) {
        for_each_entry(worker, block, Band::all(),
                       FormMergeVectors<R>{rows.on(worker), columns.on(worker), block});
      },
      write(tile));
}
TESSERA_INSTANTIATE_REAL(form_merge_vectors);

}  // namespace tessera::detail

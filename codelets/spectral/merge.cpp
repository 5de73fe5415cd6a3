#include "codelets/spectral/merge.hpp"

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

}  // namespace tessera::detail

#include "codelets/getrf.hpp"

#include <algorithm>

#include "codelets/panel.hpp"
#include "codelets/vendor.hpp"
#include "runtime/task.hpp"

namespace tessera::detail {

template <Scalar T>
void cpu::getrf(Worker& worker, Block<T> a, std::span<Index> pivots) {
  int* narrow_pivots = worker.scratch<int>(std::ssize(pivots));
  routine<T>(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work, LAPACKE_cgetrf_work, LAPACKE_zgetrf_work)(
      LAPACK_COL_MAJOR, narrow(a.rows), narrow(a.cols), a.data(), narrow(a.ld), narrow_pivots);
  std::copy_n(narrow_pivots, pivots.size(), pivots.begin());
}
TESSERA_INSTANTIATE(cpu::getrf);

#if TESSERA_CUDA
template <Scalar T>
void gpu::getrf(Worker& worker, Block<T> a, std::span<Index> pivots) {
  auto* device_pivots = worker.scratch<Index>(std::ssize(pivots));
  with_workspace(
      worker, "getrf",
      [&](auto... sizes) {
        return cusolverDnXgetrf_bufferSize(cusolver(worker), nullptr, a.rows, a.cols, data_type<T>, a.data(),
                                           a.ld, data_type<T>, sizes...);
      },
      [&](auto... workspace) {
        return cusolverDnXgetrf(cusolver(worker), nullptr, a.rows, a.cols, data_type<T>, a.data(), a.ld,
                                device_pivots, data_type<T>, workspace...);
      });
  worker.download(device_pivots, pivots);
}
TESSERA_INSTANTIATE(gpu::getrf);
#endif

template <Scalar T>
Reply<Index> getrf(Priority priority, const std::vector<Tile<T>>& panel) {
  const Reply<Index> pivots(panel.front().graph(), std::min(stacked_rows(panel), panel.front().cols));
  submit(
      {"getrf", priority, {}, panel_work(panel, 1, 1)},
      [](auto& worker, const auto& blocks, std::span<Index> slots) {
        with_stacked(worker, blocks, [&](Block<T> a) { getrf(worker, a, slots); });
      },
      update(panel), pivots.slots());
  return pivots;
}
TESSERA_INSTANTIATE(getrf);

}  // namespace tessera::detail

#include "codelets/lapack/getrf.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "codelets/leaves.hpp"
#include "codelets/movement/panel.hpp"
#include "codelets/movement/shuffle_rows.hpp"
#include "codelets/vendor.hpp"
#include "runtime/graph/task.hpp"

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
namespace {

// These columns from the diagonal down, whose swaps reach the whole panel.
template <Scalar T, class Leaves>
void factor_columns(gpu::Worker& worker, const Leaves& leaves, const WideUpdate<T>& wide_update, Block<T> a,
                    Index first, Index cols) {
  constexpr Index wide = 256;
  const Index leaf = leaves.widest;
  const Index steps = std::min(cols, a.rows - first);
  if (steps == cols && cols <= leaf) return leaves.factor(first, cols);
  const Index left = steps < cols ? steps : (cols / 2 + leaf - 1) / leaf * leaf;
  const Index middle = first + left;
  const Block<T> beside = part(a, first, middle, left, cols - left);
  const Block<T> rest = part(a, middle, middle, a.rows - middle, beside.cols);

  factor_columns(worker, leaves, wide_update, a, first, left);
  trsm(worker, Side::left, unit_lower<Input<T>>(part(a, first, first, left, left)), beside);
  if (rest.is_empty()) return;
  const Block<T> below = part(a, middle, first, rest.rows, left);
  if (wide_update && left >= wide) {
    wide_update(worker, below, beside, rest);
  } else {
    gemm(worker, -1, below, beside, 1, rest);
  }
  factor_columns(worker, leaves, wide_update, a, middle, rest.cols);
}

// The leaves of a panel that is too tall for our own kernel.
template <Scalar T>
struct CusolverLu {
  void factor(Index first, Index cols) const {
    using gpu::data_type;
    const Block<T> a = part(panel, first, first, panel.rows - first, cols);
    auto* device_pivots = worker->scratch<Index>(cols);
    with_workspace(
        *worker, "getrf",
        [&](auto... sizes) {
          return cusolverDnXgetrf_bufferSize(cusolver(*worker), nullptr, a.rows, a.cols, data_type<T>,
                                             a.data(), a.ld, data_type<T>, sizes...);
        },
        [&](auto... workspace) {
          return cusolverDnXgetrf(cusolver(*worker), nullptr, a.rows, a.cols, data_type<T>, a.data(), a.ld,
                                  device_pivots, data_type<T>, workspace...);
        });
    const std::span<Index> own =
        pivots.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(cols));
    worker->download(device_pivots, own);
    for (Index& pivot : own) pivot += first;
    swap_rows(first, own, part(panel, 0, 0, panel.rows, first));
    swap_rows(first, own, part(panel, 0, first + cols, panel.rows, panel.cols - first - cols));
  }

  void swap_rows(Index first, std::span<const Index> swaps, Block<T> beside) const {
    if (beside.is_empty()) return;
    std::map<Index, Index> origins;
    const auto origin = [&](Index row) -> Index& { return origins.try_emplace(row, row).first->second; };
    for (Index row = first; const Index pivot : swaps) std::swap(origin(row++), origin(pivot - 1));
    std::vector<RowAddress> from;
    std::vector<RowAddress> to;
    for (const auto& [target, source] : origins) {
      from.push_back({0, narrow(source)});
      to.push_back({0, narrow(target)});
    }
    const typename RowShuffle<T>::Rows rows{reinterpret_cast<Number<T>*>(beside.data()), beside.ld};
    gpu::shuffle<T>(*worker, {worker->upload(std::span(&rows, 1)), worker->upload<RowAddress>(from),
                              worker->upload<RowAddress>(to), std::ssize(to), beside.cols});
  }

  gpu::Worker* worker;
  Block<T> panel;
  std::span<Index> pivots;
  Index widest;
};

}  // namespace

template <Scalar T>
void gpu::getrf(Worker& worker, Block<T> a, std::span<Index> pivots, const WideUpdate<T>& wide_update) {
  if (NarrowLu<T>::takes(a.rows)) {
    auto* device_pivots = worker.scratch<Index>(std::ssize(pivots));
    factor_columns(worker, NarrowLu<T>(worker, a, device_pivots), wide_update, a, 0, a.cols);
    return worker.download(device_pivots, pivots);
  }
  // Before CUDA 13.4, cuSOLVER's pivoting overflows beyond 2³¹ entries.
  const Index widest = std::clamp<Index>(std::numeric_limits<int>::max() / a.ld, 1, most_shuffled_rows / 2);
  factor_columns(worker, CusolverLu<T>{&worker, a, pivots, widest}, wide_update, a, 0, a.cols);
}
TESSERA_INSTANTIATE(gpu::getrf);
#endif

template <Scalar T>
HostFuture<Index> getrf(Priority priority, const std::vector<Tile<T>>& panel,
                        const WideUpdate<T>& wide_update) {
  const HostFuture<Index> pivots(panel.front().graph(), std::min(stacked_rows(panel), panel.front().cols));
  submit(
      {"getrf", priority, {}, panel_work(panel, 1, 1).by(getrf_kernel)},
      [=]<class Worker>(Worker& worker, const auto& blocks, std::span<Index> slots) {
        with_stacked(worker, blocks, [&](Block<T> a) {
          if constexpr (std::same_as<Worker, gpu::Worker>) {
            getrf(worker, a, slots, wide_update);
          } else {
            getrf(worker, a, slots);
          }
        });
      },
      update(panel), pivots.slots());
  return pivots;
}
TESSERA_INSTANTIATE(getrf);

}  // namespace tessera::detail

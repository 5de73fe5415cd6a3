// Chooses and starts the GPU's Schur kernels.
#include <algorithm>
#include <array>
#include <bit>

#include "codelets/launch.cuh"
#include "codelets/structured/schur_any_rank.cuh"
#include "codelets/structured/schur_panel.cuh"
#include "codelets/structured/schur_registers.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::schur {
namespace {

// Calls use.operator()<rank>() and returns true, if there are register kernels for this rank and stride.
template <class Use>
bool with_register_rank(Index rank, Index stride, const Use& use) {
  if (stride != 1) return false;
  switch (rank) {
    case 2: use.template operator()<2>(); return true;
    case 3: use.template operator()<3>(); return true;
    case 4: use.template operator()<4>(); return true;
    default: return false;
  }
}

template <class N, class... Parameters, class... Arguments>
void launch_with_windows(gpu::Worker& worker, void (*kernel)(Parameters...), dim3 blocks, Index rows,
                         Index cols, const Arguments&... arguments) {
  constexpr std::size_t shared_capacity = std::size_t{48} * 1024;
  const std::size_t bytes = static_cast<std::size_t>(rows * cols) * sizeof(N);
  const bool fits = bytes <= shared_capacity;
  N* spill = fits ? nullptr : worker.scratch<N>(rows * cols * blocks.x * blocks.y * blocks.z);
  kernel<<<blocks, static_cast<unsigned>(rows), fits ? bytes : 0, worker.stream()>>>(arguments..., spill);
  gpu::check_cuda(cudaGetLastError(), "starting a kernel");
}

// Returns the number of steps. A thread of so large a block has few registers.
template <int rank, class N>
Index eliminate_with_rank(gpu::Worker& worker, Columns<const N> top, N* records) {
  constexpr auto height = static_cast<int>(std::bit_floor(std::min<std::size_t>(64 / (rank * sizeof(N)), 4)));
  top.rows = std::min<Index>(top.rows, panel_warps * warp_size * height);
  const unsigned threads = gpu::blocks_for(top.rows, warp_size * height) * warp_size;
  gpu::launch(worker, eliminate_in_registers<N, rank, height>, 1, threads, top, records);
  return top.rows;
}

template <int rank, int height, class N>
void apply_with_height(gpu::Worker& worker, const Run<N>& run, unsigned generators) {
  const unsigned windows = gpu::blocks_for(run.after.rows, window_threads * height - run.steps);
  gpu::launch(worker, apply_in_registers<N, rank, height>, dim3(windows, generators), window_threads, run);
}

// Tall windows spend the least on halos. Short ones finish sooner, when there are too few rows to fill a GPU.
template <int rank, class N>
void apply_with_rank(gpu::Worker& worker, const Run<N>& run, unsigned generators) {
  constexpr int register_bytes = sizeof(N) == 4 ? 256 : 512;
  constexpr int tall = (register_bytes / (rank * int{sizeof(N)}) - 1) | 1;
  constexpr int low = 3;
  constexpr Index few_rows = 16384;
  if (run.after.rows > few_rows) return apply_with_height<rank, tall>(worker, run, generators);
  apply_with_height<rank, low>(worker, run, generators);
}

template <Scalar T>
void apply_run(gpu::Worker& worker, Index stride, Input<T> records, Input<T> before, Block<T> after) {
  using N = Number<T>;
  const Index rank = records.rows / 2;
  const auto generators = static_cast<unsigned>(before.cols / rank);
  const Run<N> run{columns_of(records).data, static_cast<int>(records.cols), columns_of(before),
                   columns_of(after)};
  if (with_register_rank(rank, stride, [&]<int known> { apply_with_rank<known>(worker, run, generators); }))
    return;
  const dim3 blocks(gpu::blocks_for(after.rows, row_threads * stride - run.steps), generators,
                    static_cast<unsigned>(stride));
  launch_with_windows<N>(worker, apply_any_rank<N>, blocks, row_threads, rank, run, static_cast<int>(rank));
}

}  // namespace
}  // namespace tessera::detail::schur

namespace tessera::detail {

template <Scalar T>
Index gpu::eliminate_run(Worker& worker, Index stride, Input<T> live, Block<T> records) {
  using namespace schur;
  using N = Number<T>;
  const Index rank = live.cols / 2;
  Columns<const N> top = columns_of(live);
  N* first_record = columns_of(records).data;
  const auto in_registers = [&]<int known> {
    top.rows = eliminate_with_rank<known>(worker, top, first_record);
  };
  if (with_register_rank(rank, stride, in_registers)) return top.rows;
  top.rows = std::min(top.rows, run_length(stride));
  launch_with_windows<N>(worker, eliminate_any_rank<N>, 1, top.rows, live.cols, top, first_record,
                         static_cast<int>(rank), static_cast<int>(stride));
  return top.rows;
}
TESSERA_INSTANTIATE(gpu::eliminate_run);

template <Scalar T>
void gpu::apply_records(Worker& worker, Index stride, Input<T> records, Input<T> before, Block<T> after) {
  const Index length = run_length(stride);
  std::array<Block<T>, 2> between;
  for (Index first = 0; first < records.cols; first += length) {
    const Index steps = std::min(length, records.cols - first);
    Block<T> target = after;
    if (const Index later = records.cols - first - steps; later > 0) {
      if (between[0].base == nullptr) between[0] = scratch_block<T>(worker, before.rows, before.cols);
      target = part(between[0], 0, 0, std::min(before.rows, after.rows + later), before.cols);
      std::swap(between[0], between[1]);
    }
    schur::apply_run<T>(worker, stride, part(records, 0, first, records.rows, steps), before, target);
    before = target;
  }
}
TESSERA_INSTANTIATE(gpu::apply_records);

}  // namespace tessera::detail

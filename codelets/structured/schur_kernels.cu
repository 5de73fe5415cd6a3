// Chooses and starts the GPU's Schur kernels.
#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "codelets/launch.cuh"
#include "codelets/structured/schur_any_rank.cuh"
#include "codelets/structured/schur_pipeline.cuh"
#include "codelets/structured/schur_registers.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::schur {
namespace {

// Calls use.operator()<rank>() and returns true, if there are register kernels for this rank and stride.
template <class Use>
bool with_register_rank(Index rank, Index stride, const Use& use) {
  if (!has_pipelines(rank, stride)) return false;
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

// Of a lane's rows in a pipeline.
template <class N, int rank>
constexpr auto lane_height =
    static_cast<int>(std::bit_floor(std::min<std::size_t>(64 / (rank * sizeof(N)), 4)));

// The links' memory grows with the rows times the steps.
constexpr Index most_pipelined_steps = 8192;

template <class N>
Chain<N> eliminating(Columns<const N> top, Index rank, N* records) {
  return {top, {}, {0, rank}, {}, records};
}

// A chain for each pair of generators.
template <Scalar T>
std::vector<Chain<Number<T>>> following(Feed<Number<T>> feed, Index rank, Input<T> before, Block<T> after) {
  std::vector<Chain<Number<T>>> chains;
  for (Index j = 0; 2 * j < before.cols; j += rank)
    chains.push_back({columns_of(before), columns_of(after), {j, before.cols / 2 + j}, {feed, {}}, nullptr});
  return chains;
}

// Returns false if there is no kernel for them, or they would take more blocks than a GPU runs at once.
template <class N>
bool start_pipeline(gpu::Worker& worker, Index rank, Index stride, const std::vector<Chain<N>>& chains) {
  constexpr Index most_blocks = 128;
  Pipeline<N> job{};
  Index rows = 0;
  for (const Chain<N>& chain : chains) {
    rows = std::max(rows, chain.before.rows);
    job.most_rounds =
        std::max(job.most_rounds, static_cast<int>(gpu::blocks_for(chain.steps(), round_steps)));
  }
  bool suits = false;
  with_register_rank(rank, stride, [&]<int known> {
    using Block = PipelineBlock<N, known, lane_height<N, known>>;
    const dim3 blocks(gpu::blocks_for(rows, Block::rows), static_cast<unsigned>(chains.size()));
    suits = blocks.y <= Pipeline<N>::most_chains && Index{blocks.x} * blocks.y <= most_blocks;
    if (!suits) return;
    std::ranges::copy(chains, job.chains);
    const Index words = Index{blocks.x} * blocks.y * job.most_rounds * Block::message_words;
    job.links = worker.scratch<Word>(words);
    worker.set_to_zero(job.links, static_cast<std::size_t>(words) * sizeof(Word));
    gpu::launch(worker, run_pipeline<N, known, lane_height<N, known>>, blocks, pipeline_stages * warp_size,
                job);
  });
  return suits;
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
  constexpr int medium = (tall / 2) | 1;
  constexpr int low = 3;
  constexpr Index few_rows = 16384;
  constexpr Index many_rows = 200000;
  if (run.after.rows > many_rows) return apply_with_height<rank, tall>(worker, run, generators);
  if (run.after.rows > few_rows) return apply_with_height<rank, medium>(worker, run, generators);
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
  top.rows = std::min(top.rows, most_pipelined_steps);
  if (start_pipeline<N>(worker, rank, stride, {eliminating(top, rank, first_record)})) return top.rows;
  top.rows = std::min(top.rows, run_length(stride));
  launch_with_windows<N>(worker, eliminate_any_rank<N>, 1, top.rows, live.cols, top, first_record,
                         static_cast<int>(rank), static_cast<int>(stride));
  return top.rows;
}
TESSERA_INSTANTIATE(gpu::eliminate_run);

template <Scalar T>
bool gpu::eliminate_beside(Worker& worker, Index stride, Input<T> live, Block<T> records, Input<T> before,
                           Block<T> after) {
  using namespace schur;
  const Index rank = live.cols / 2;
  auto chains = following<T>({.steps = static_cast<int>(live.rows), .chain = 0}, rank, before, after);
  chains.insert(chains.begin(), eliminating(columns_of(live), rank, columns_of(records).data));
  return live.rows <= most_pipelined_steps && start_pipeline(worker, rank, stride, chains);
}
TESSERA_INSTANTIATE(gpu::eliminate_beside);

// The next rows take the earlier steps below their halo, and then catch up with the elimination.
template <Scalar T>
bool gpu::eliminate_ahead(Worker& worker, Index stride, Input<T> live, Block<T> records,
                          Input<T> earlier_records, Input<T> before, Block<T> after) {
  using namespace schur;
  using N = Number<T>;
  // A chain can continue only one that fills its blocks.
  constexpr Index whole_blocks = PipelineBlock<float, 2, lane_height<float, 2>>::rows;
  const Index rows = live.rows;
  if (rows % whole_blocks != 0 || rows > most_pipelined_steps || earlier_records.cols != rows ||
      after.rows > rows)
    return false;
  const Index rank = live.cols / 2;
  const auto steps = static_cast<int>(rows);
  const Chain<N> halo{columns_of(part(before, 0, 0, rows, before.cols)),
                      {},
                      {0, rank},
                      {{steps, columns_of(earlier_records).data}, {}},
                      nullptr};
  const Chain<N> next{columns_of(part(before, rows, 0, after.rows, before.cols)),
                      columns_of(after),
                      {0, rank},
                      {{steps, nullptr, 1, true}, {steps, nullptr, 0, true}},
                      nullptr};
  return start_pipeline<N>(worker, rank, stride,
                           {eliminating(columns_of(live), rank, columns_of(records).data), halo, next});
}
TESSERA_INSTANTIATE(gpu::eliminate_ahead);

template <Scalar T>
void gpu::apply_records(Worker& worker, Index stride, Input<T> records, Input<T> before, Block<T> after) {
  // Each warp of a pipeline adds a round's latency, so it suits only few rows.
  const Index rank = records.rows / 2;
  if (before.rows <= 3 * records.cols && records.cols <= schur::most_pipelined_steps) {
    const schur::Feed<Number<T>> given{static_cast<int>(records.cols), schur::columns_of(records).data};
    if (schur::start_pipeline(worker, rank, stride, schur::following<T>(given, rank, before, after))) return;
  }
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

#include <algorithm>

#include "codelets/launch.cuh"
#include "codelets/structured/cauchy_kernels.hpp"

namespace tessera::detail {
namespace cauchy {
namespace {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = ~0U;

// A thread keeps a line of up to `capacity` entries in registers. A wider one stays in memory.
constexpr int in_memory = 0;

template <int capacity, class Visit>
__device__ __forceinline__ void for_first(int count, const Visit& visit) {
  if constexpr (capacity == in_memory) {
    for (int j = 0; j < count; ++j) visit(j);
  } else {
#pragma unroll
    for (int j = 0; j < capacity; ++j) {
      if (j < 2 || j < count) visit(j);
    }
  }
}

// Calls start(capacity) with the least that holds the lines. Those in registers have two entries or more.
template <class Start>
void with_capacity(RecordLayout layout, const Start& start) {
  if (layout.rank < 2 || layout.width > 10) return start(std::integral_constant<int, in_memory>{});
  if (layout.width > 4) return start(std::integral_constant<int, 10>{});
  if (layout.width > 2) return start(std::integral_constant<int, 4>{});
  start(std::integral_constant<int, 2>{});
}

template <class R, int capacity>
struct Line {
  __device__ void load(const Lines<R>& lines, Index i) {
    node = node_in(lines.node(i));
    first = &lines(i, 0);
    ld = lines.ld;
    if constexpr (capacity != in_memory)
      for_first<capacity>(lines.width, [&](int j) { held[j] = lines(i, j); });
  }

  __device__ void store(const Lines<R>& lines, Index i) const {
    lines.node(i) = node_cell<R>(node);
    if constexpr (capacity != in_memory)
      for_first<capacity>(lines.width, [&](int j) { lines(i, j) = held[j]; });
  }

  __device__ Complex<R>& operator[](int j) { return capacity == in_memory ? first[j * ld] : held[j]; }

  __device__ Complex<R> dot(const Complex<R>* other, int count) {
    Complex<R> sum{};
    for_first<capacity>(count, [&](int j) { sum = plus_product(sum, (*this)[j], other[j]); });
    return sum;
  }

  __device__ void subtract(Complex<R> factor, const Complex<R>* other, int count) {
    for_first<capacity>(
        count, [&](int j) { (*this)[j] = plus_product((*this)[j], {-factor.re, -factor.im}, other[j]); });
  }

  __device__ void copy_to(Complex<R>* other, int count) {
    for_first<capacity>(count, [&](int j) { other[j] = (*this)[j]; });
  }

  __device__ void retire(int new_node, Complex<R> factor, int count) {
    node = new_node;
    for_first<capacity>(count, [&](int j) { (*this)[j] = (*this)[j] * factor; });
  }

  int node;
  Complex<R>* first;
  Index ld;
  std::array<Complex<R>, std::max(capacity, 1)> held;
};

// Orders magnitudes, with NaN last, and leaves the floating-point units free.
__device__ unsigned leading_bits(double x) { return static_cast<unsigned>(__double2hiint(x)) & ~(1U << 31); }
__device__ unsigned leading_bits(float x) { return __float_as_uint(x) & ~(1U << 31); }

// A row's bid to be the pivot: the leading bits of its entry, above its own number. No bid is 0.
constexpr unsigned bidder_bits = 1023;
static_assert(2 * widest_panel <= bidder_bits);

template <class R>
__device__ unsigned bid(Complex<R> entry, int row) {
  return (leading_bits(std::fabs(entry.re) + std::fabs(entry.im)) | bidder_bits) - row;
}

// Every thread calls this, and gets the row that bid most.
__device__ int highest_bidder(unsigned own_bid) {
  __shared__ std::array<unsigned, warp_size> best_of_warp;
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned best = __reduce_max_sync(whole_warp, own_bid);
  if (lane == 0) best_of_warp[threadIdx.x / warp_size] = best;
  __syncthreads();
  const unsigned highest =
      __reduce_max_sync(whole_warp, lane < blockDim.x / warp_size ? best_of_warp[lane] : 0);
  return static_cast<int>(~highest & bidder_bits);
}

template <class R, int capacity>
__device__ void step_in_column(const Windows<R>& windows, const Step<R>& step, const Complex<R>* g,
                               const Complex<R>* h, bool is_pivot, Line<R, capacity>& column) {
  const int rank = windows.columns.width;
  if (is_pivot) return column.retire(step.pivot.node, step.columns, rank);
  const R cotangent = windows.cotangents[column.node - step.pivot.node];
  column.subtract(times_kernel(column.dot(g, rank), cotangent) * step.columns, h, rank);
}

// A block's last warp has no lines. It writes down each step while the others take it.
template <class R>
__device__ void record_step(const Windows<R>& windows, int k, const Step<R>& step, const Complex<R>* g,
                            const Complex<R>* h, int pole) {
  const RecordLayout layout{windows.columns.width, windows.rows.width};
  const int lane = static_cast<int>(threadIdx.x) + warp_size - static_cast<int>(blockDim.x);
  if (lane < 0 || windows.records == nullptr) return;
  step.write(windows.records + k * layout.size(), layout, g, h, pole, lane, warp_size);
  if (lane == 0) windows.pivots[k] = step.pivot;
}

// A block takes a window, and a thread a line: first the rows, then the columns.
template <class R, int capacity>
__global__ void __launch_bounds__(3 * widest_panel + warp_size)
    factor_windows(Windows<R> windows, int height, int steps) {
  const RecordLayout layout{windows.columns.width, windows.rows.width};
  extern __shared__ double2 posted[];  // NOLINT(*-avoid-c-arrays): the pivot's row, and two columns in turn
  __shared__ Step<R> step;
  auto* g = reinterpret_cast<Complex<R>*>(posted);

  const auto i = static_cast<int>(threadIdx.x);
  const int j = i - height;
  const bool is_row = j < 0;
  const Index window = blockIdx.x;
  const Lines<R> side = is_row ? windows.rows : windows.columns;
  const Index own = is_row ? window * height + i : window * steps + j;
  int pole = node_in(windows.columns.node(window * steps));
  const bool has_line = j < steps;
  Line<R, capacity> line{};
  if (has_line) line.load(side, own);
  int place = steps + i;  // in the new order of the rows
  R next_cotangent = windows.cotangents[line.node - pole];

  for (int k = 0; k < steps; ++k, ++pole) {
    Complex<R>* h = g + layout.width + k % 2 * layout.rank;
    if (j == k) line.copy_to(h, layout.rank);
    const R cotangent = next_cotangent;
    if (is_row) next_cotangent = windows.cotangents[line.node - pole - 1];
    __syncthreads();

    const Complex<R> product = is_row ? line.dot(h, layout.rank) : Complex<R>{};
    const Complex<R> entry = times_kernel(product, cotangent);
    const int chosen = highest_bidder(is_row && place >= steps ? bid(entry, i) : 0);
    if (i == chosen) {
      line.copy_to(g, layout.width);
      step = Step<R>(product, cotangent, line.node);
    }
    __syncthreads();

    if (i == chosen) {
      line.retire(pole, step.rows, layout.width);
      next_cotangent = windows.cotangents[-1];
      place = k;
    } else if (is_row) {
      line.subtract(entry * step.rows, g, layout.width);
      place -= static_cast<int>(place >= steps && chosen < i);
    } else if (has_line) {
      step_in_column(windows, step, g, h, j == k, line);
    } else {
      record_step(windows, k, step, g, h, pole);
    }
  }
  if (has_line) line.store(side, own);
  if (is_row) windows.order[window * height + place] = i;
}

constexpr int update_threads = 128;

// A thread that has several lines loads each record for all of them.
constexpr int lines_a_thread(int capacity) { return capacity == in_memory ? 1 : std::max(8 / capacity, 1); }

template <class R>
__device__ Complex<R> in_one_load(const Complex<R>* entry) {
  using Pair = std::conditional_t<sizeof(R) == sizeof(float), float2, double2>;
  const Pair pair = __ldg(reinterpret_cast<const Pair*>(entry));
  return {pair.x, pair.y};
}

// Applies a record to a thread's lines, and returns the leading bits of the largest multiplier.
template <class R, int capacity, std::size_t count>
__device__ unsigned apply_record(const Update<R>& update, const Complex<R>* record, int width,
                                 std::array<Line<R, capacity>, count>& lines) {
  const int pole = node_in(in_one_load(record + RecordLayout::pole));
  std::array<Complex<R>, count> factors{};
  for_first<capacity>(update.layout.rank, [&](int j) {
    const Complex<R> probe = in_one_load(record + RecordLayout::probe + j);
    for (std::size_t i = 0; i < count; ++i) factors[i] = plus_product(factors[i], lines[i][j], probe);
  });
  unsigned largest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    factors[i] = times_kernel(factors[i], __ldg(update.cotangents + (lines[i].node - pole)));
    largest = max(largest, max(leading_bits(factors[i].re), leading_bits(factors[i].im)));
  }
  for_first<capacity>(width, [&](int j) {
    const Complex<R> change = in_one_load(record + update.layout.change() + j);
    for (std::size_t i = 0; i < count; ++i) lines[i][j] = plus_product(lines[i][j], factors[i], change);
  });
  return largest;
}

template <class R, int capacity, int count>
__global__ void __launch_bounds__(update_threads) update_lines(const __grid_constant__ Update<R> update) {
  const Lines<R> part = update.lines[blockIdx.y];
  const Index first = Index{blockIdx.x} * count * update_threads + threadIdx.x;
  if (first >= part.count) return;

  // Past the end, a thread works on further copies of its first line.
  std::array<Line<R, capacity>, count> lines;
  for (int i = 0; i < count; ++i) {
    const Index line = first + Index{i} * update_threads;
    lines[i].load(part, line < part.count ? line : first);
  }
  unsigned largest = 0;
  const Complex<R>* record = update.first_record(static_cast<int>(blockIdx.y));
#pragma unroll count* capacity == 2 ? 8 : 2
  for (int k = 0; k < update.steps; ++k, record += update.layout.size())
    largest = max(largest, apply_record(update, record, part.width, lines));
  for (int i = 0; i < count; ++i) {
    if (const Index line = first + Index{i} * update_threads; line < part.count) lines[i].store(part, line);
  }
  if (blockIdx.y == Update<R>::live_rows && largest > leading_bits(Update<R>::largest_multiplier))
    atomicMax(update.growth_flag, update.level);
}

}  // namespace
}  // namespace cauchy

template <class R>
void gpu::factor_cauchy_windows(Worker& worker, const cauchy::Windows<R>& windows) {
  const cauchy::RecordLayout layout{windows.columns.width, windows.rows.width};
  const auto height = static_cast<int>(windows.rows.count / windows.count);
  const auto steps = static_cast<int>(windows.columns.count / windows.count);
  const unsigned threads = (blocks_for(height + steps, cauchy::warp_size) + 1) * cauchy::warp_size;
  const std::size_t posted = static_cast<std::size_t>(layout.width + 2 * layout.rank) * sizeof(Complex<R>);
  cauchy::with_capacity(layout, [&](auto capacity) {
    cauchy::factor_windows<R, capacity()>
        <<<static_cast<unsigned>(windows.count), threads, posted, worker.stream()>>>(windows, height, steps);
  });
  check_cuda(cudaGetLastError(), "starting a panel");
}
TESSERA_INSTANTIATE_REAL(gpu::factor_cauchy_windows);

template <class R>
void gpu::update_cauchy_lines(Worker& worker, const cauchy::Update<R>& update) {
  const Index longest = std::ranges::max(update.lines, {}, &cauchy::Lines<R>::count).count;
  if (longest == 0) return;
  cauchy::with_capacity(update.layout, [&](auto capacity) {
    constexpr int held = capacity();
    const auto start = [&]<int count> {
      const dim3 blocks(blocks_for(longest, count * cauchy::update_threads), cauchy::Update<R>::parts);
      launch(worker, cauchy::update_lines<R, held, count>, blocks, cauchy::update_threads, update);
    };
    // Too few lines to fill a GPU finish sooner with a thread each.
    constexpr Index few_lines = 8192;
    if (longest <= few_lines) return start.template operator()<1>();
    start.template operator()<cauchy::lines_a_thread(held)>();
  });
}
TESSERA_INSTANTIATE_REAL(gpu::update_cauchy_lines);

}  // namespace tessera::detail

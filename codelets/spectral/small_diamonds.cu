// Diamonds of eight sweeps hold few zeros, and fit the tensor cores. A warp keeps a window on a few columns
// of C in its registers, applies one step of a whole pass of sweeps to it, and slides it down by the band's
// width. So C crosses the memory bus once for each pass. The passes over the same columns follow each other
// in a pipeline.
#include <cuda_pipeline.h>

#include <climits>

#include "codelets/launch.cuh"
#include "codelets/spectral/diamonds.hpp"
#include "codelets/spectral/fragments.cuh"
#include "codelets/spectral/pipeline.cuh"
#include "codelets/warp.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int side = 8;                 // the sweeps of a diamond, and the rows of C in a fragment
constexpr int diamonds_in_a_step = 12;  // with more, the window would crowd the registers
constexpr int pass_sweeps = diamonds_in_a_step * side;
constexpr int warps = 8;

// V and −Z in squares of eight rows, each as `multiply_add` takes it. Their imaginary parts are squares of
// their own.
template <Scalar T>
struct Diamond {
  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int squares = widest_band<T> / side + 1;

  alignas(16) double v[squares][parts][side * side];        // by columns
  alignas(16) double minus_z[squares][parts][side * side];  // by rows
};

template <Scalar T>
struct Passes {
  RecordedSteps<T> recorded;
  Index last;            // whose sweeps act first
  Diamond<T>* diamonds;  // by passes, steps and sweeps, each in the order in which they act
  Number<T>* c;
  Index ld;
  Index cols;
  int count;
  int strips;  // of the columns that a thread block takes

  [[nodiscard]] __device__ Index first_sweep(int pass) const { return (last - pass) * pass_sweeps; }
  [[nodiscard]] __device__ Diamond<T>* diamonds_of(int pass, Index step = 0) const {
    return diamonds + (pass * recorded.steps + step) * diamonds_in_a_step;
  }
};

template <Scalar T>
using Wide = std::conditional_t<is_complex<T>, Complex<double>, double>;

template <std::floating_point R>
__device__ double widened(R x) {
  return x;
}
template <class R>
__device__ Complex<double> widened(Complex<R> x) {
  return {x.re, x.im};
}

__device__ double sum_over_warp(double x) {
#pragma unroll
  for (int gap = lanes / 2; gap > 0; gap /= 2) x += __shfl_xor_sync(all_lanes, x, gap);
  return x;
}
__device__ Complex<double> sum_over_warp(Complex<double> x) {
  return {sum_over_warp(x.re), sum_over_warp(x.im)};
}

template <int parts>
__device__ void set_entry(double (&square)[parts][side * side], int index, double x) {
  square[0][index] = x;
}
template <int parts>
__device__ void set_entry(double (&square)[parts][side * side], int index, Complex<double> x) {
  square[0][index] = x.re;
  square[1][index] = x.im;
}

// Entry i of a reflector, whose first place holds tau.
template <Scalar T>
__device__ Wide<T> reflector_entry(const Number<T>* stored, int length, int i) {
  if (i < 0 || i >= length) return {};
  return i == 0 ? Wide<T>{1} : widened(stored[i]);
}

// Other thread blocks have written the entry, so it must not come from this one's cache.
template <class Entry>
__device__ Entry load_past_cache(const Entry* entry) {
#ifdef __CUDA_ARCH__
  return __ldcg(entry);
#else
  return *entry;
#endif
}

// A warp for each diamond, whose rows its lanes take in turn. zⱼ = tauⱼ (vⱼ − Σ zᵢ vᵢᴴ vⱼ), over the earlier
// i.
template <Scalar T>
__global__ void form_small_diamonds(const __grid_constant__ Passes<T> passes) {
  constexpr int height = Diamond<T>::squares * side;
  constexpr int own = (height + lanes - 1) / lanes;
  const int pass = static_cast<int>(blockIdx.z);
  const int turn = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const Index step = blockIdx.x;
  if (step >= passes.recorded.steps_of(passes.first_sweep(pass))) return;
  const Index first = passes.first_sweep(pass) + (diamonds_in_a_step - 1 - turn) * side;
  Diamond<T>& diamond = passes.diamonds_of(pass, step)[turn];
  const auto row = [](int e) { return static_cast<int>(threadIdx.x) + e * lanes; };

  Wide<T> v[side][own];
  Wide<T> z[side][own];
#pragma unroll
  for (int j = 0; j < side; ++j) {
    const Number<T>* const stored = passes.recorded.reflector(first + j, step);
    const int length = passes.recorded.length(first + j, step);
#pragma unroll
    for (int e = 0; e < own; ++e) z[j][e] = v[j][e] = reflector_entry<T>(stored, length, row(e) - j);
#pragma unroll
    for (int i = 0; i < j; ++i) {
      Wide<T> overlap{};
#pragma unroll
      for (int e = 0; e < own; ++e) overlap = overlap + conj(v[i][e]) * v[j][e];
      overlap = sum_over_warp(overlap);
#pragma unroll
      for (int e = 0; e < own; ++e) z[j][e] = z[j][e] - z[i][e] * overlap;
    }
    const Wide<T> tau = length > 0 ? widened(stored[0]) : Wide<T>{};
#pragma unroll
    for (int e = 0; e < own; ++e) {
      z[j][e] = z[j][e] * tau;
      if (row(e) >= height) continue;
      set_entry(diamond.v[row(e) / side], j * side + row(e) % side, v[j][e]);
      set_entry(diamond.minus_z[row(e) / side], row(e) % side * side + j, Wide<T>{} - z[j][e]);
    }
  }
}

// A warp's part of Cᵀ. A fragment has 16 real columns of C, or the real parts of 8 above their imaginary
// parts.
template <Scalar T>
class Window {
  using Value = Number<T>;
  static constexpr int stride = widest_band<T> / side;
  static constexpr int length = stride + diamonds_in_a_step;

 public:
  static constexpr int cols = is_complex<T> ? side : 2 * side;

  __device__ Window(const Passes<T>& passes, Index first_col, Index top) {
    const Index col = first_col + lane() / 4;
    const Index row = top + lane() % 4 * 2;
    corner_ = passes.c + row + col * passes.ld;
    to_lower_ = side * passes.ld;
    rows_left_ = static_cast<int>(passes.recorded.rows - row);
    has_upper_ = col < passes.cols;
    has_lower_ = col + side < passes.cols;
    load<0, length>();
  }

  // For the diamond that starts in this fragment.
  __device__ void apply(const Diamond<T>& diamond, int first) {
    const auto own = [](const double* square) { return reinterpret_cast<const double2*>(square)[lane()]; };
    Fragment sums[2]{};
#pragma unroll
    for (int s = 0; s < Diamond<T>::squares; ++s) {
#pragma unroll
      for (int part = 0; part < Diamond<T>::parts; ++part)
        multiply_add(fragments_[first + s], own(diamond.v[s][part]), sums[is_complex<T> ? part : s % 2]);
    }
    const auto plus = [](double2 a, double2 b) { return double2{a.x + b.x, a.y + b.y}; };
    const auto minus = [](double2 a) { return double2{-a.x, -a.y}; };
    const Fragment second = is_complex<T> ? Fragment{sums[1].lower, minus(sums[1].upper)} : sums[1];
    const Fragment w{plus(sums[0].upper, second.upper), plus(sums[0].lower, second.lower)};
    const Fragment weights[2]{w, {minus(w.lower), w.upper}};  // Vᴴ C, and i times that
#pragma unroll
    for (int part = 0; part < Diamond<T>::parts; ++part) {
#pragma unroll
      for (int s = 0; s < Diamond<T>::squares; ++s)
        multiply_add(weights[part], own(diamond.minus_z[s][part]), fragments_[first + s]);
    }
  }

  __device__ void slide() {
    store<0, stride>();
#pragma unroll
    for (int f = 0; f + stride < length; ++f) fragments_[f] = fragments_[f + stride];
    corner_ += stride * side;
    rows_left_ -= stride * side;
    load<length - stride, length>();
    prefetch();
  }

  __device__ void close() { store<0, length>(); }

 private:
  struct alignas(2 * sizeof(Real<T>)) Pair {
    Real<T> x;
    Real<T> y;
  };

  __device__ static int lane() { return static_cast<int>(threadIdx.x) % lanes; }

  __device__ static double2 load_pair(const Value* entries, bool exists) {
    if (!exists) return {};
    if constexpr (sizeof(Real<T>) == sizeof(double)) {
      return load_past_cache(reinterpret_cast<const double2*>(entries));
    } else {
      const float2 pair = load_past_cache(reinterpret_cast<const float2*>(entries));
      return {pair.x, pair.y};
    }
  }

  __device__ static void store_pair(Value* entries, bool exists, double x, double y) {
    if (exists) *reinterpret_cast<Pair*>(entries) = {static_cast<Real<T>>(x), static_cast<Real<T>>(y)};
  }

  template <int first, int end>
  __device__ void load() {
#pragma unroll
    for (int f = first; f < end; ++f) {
      const Value* const entries = corner_ + f * side;
      const bool exists = f * side < rows_left_;
      const double2 one = load_pair(entries, exists && has_upper_);
      if constexpr (is_complex<T>) {
        const double2 next = load_pair(entries + 1, exists && has_upper_);
        fragments_[f] = {{one.x, next.x}, {one.y, next.y}};
      } else {
        fragments_[f] = {one, load_pair(entries + to_lower_, exists && has_lower_)};
      }
    }
  }

  template <int first, int end>
  __device__ void store() const {
#pragma unroll
    for (int f = first; f < end; ++f) {
      Value* const entries = corner_ + f * side;
      const bool exists = f * side < rows_left_;
      const Fragment& x = fragments_[f];
      if constexpr (is_complex<T>) {
        store_pair(entries, exists && has_upper_, x.upper.x, x.lower.x);
        store_pair(entries + 1, exists && has_upper_, x.upper.y, x.lower.y);
      } else {
        store_pair(entries, exists && has_upper_, x.upper.x, x.upper.y);
        store_pair(entries + to_lower_, exists && has_lower_, x.lower.x, x.lower.y);
      }
    }
  }

  // Each of a column's four lanes asks for a quarter of the next step's rows.
  __device__ void prefetch() const {
    const int row = length * side + lane() % 4 * (stride * side / 4 - 2);
    const auto ask = [](const Value* entry) { asm volatile("prefetch.global.L2 [%0];" ::"l"(entry)); };
    if (row < rows_left_ && has_upper_) ask(corner_ + row);
    if (row < rows_left_ && has_lower_ && !is_complex<T>) ask(corner_ + row + to_lower_);
  }

  Fragment fragments_[length];
  Value* corner_;
  Index to_lower_;
  int rows_left_;
  bool has_upper_;
  bool has_lower_;
};

// The diamonds pass through shared memory, a few at each tick, while the next ones are on their way.
template <Scalar T>
class Feed {
 public:
  static constexpr int diamonds_in_a_tick = sizeof(Diamond<T>) > 16 << 10 ? 2 : 4;
  static constexpr int ticks_in_a_step = diamonds_in_a_step / diamonds_in_a_tick;
  using Slot = Diamond<T>[diamonds_in_a_tick];
  using Ring = Slot[2];

  __device__ Feed(Ring& ring, const Diamond<T>* diamonds, int steps, const Pipeline& pipeline, int item,
                  int ahead)
      : ring_(ring),
        source_(diamonds),
        ticks_(steps * ticks_in_a_step),
        pipeline_(pipeline),
        item_(item),
        ahead_(ahead) {
    fetch(0);
    await_rows(0);
    __syncthreads();
  }

  __device__ const Slot& tick() {
    const bool reports = tick_ % (steps_in_a_report * ticks_in_a_step) == 1;  // all windows have slid
    if (reports) await_rows(tick_ / ticks_in_a_step);
    __pipeline_wait_prior(0);
    __syncthreads();
    if (reports) pipeline_.publish(item_, tick_ / ticks_in_a_step);
    fetch(++tick_);
    return ring_[(tick_ + 1) % 2];
  }

 private:
  static constexpr int steps_in_a_report = 4;

  // Those that the windows will load until the next report.
  __device__ void await_rows(int step) const {
    if (ahead_ >= 0) pipeline_.await(ahead_, step + steps_in_a_report + 1);
  }

  __device__ void fetch(int tick) const {
    if (tick >= ticks_) return;
    const auto* const from = reinterpret_cast<const uint4*>(source_ + Index{tick} * diamonds_in_a_tick);
    auto* const to = reinterpret_cast<uint4*>(ring_[tick % 2]);
    constexpr unsigned words = diamonds_in_a_tick * sizeof(Diamond<T>) / sizeof(uint4);
#pragma unroll
    for (unsigned first = 0; first < words; first += warps * lanes) {
      if (const unsigned k = first + threadIdx.x; k < words)
        __pipeline_memcpy_async(to + k, from + k, sizeof(uint4));
    }
    __pipeline_commit();
  }

  Ring& ring_;
  const Diamond<T>* source_;
  int ticks_;
  const Pipeline& pipeline_;
  int item_;
  int ahead_;  // the previous pass over these columns, if there is one
  int tick_ = 0;
};

template <Scalar T>
__global__ void __launch_bounds__(warps* lanes, 1)
    slide_windows(const __grid_constant__ Passes<T> passes, const __grid_constant__ Pipeline pipeline) {
  using Diamonds = Feed<T>;
  extern __shared__ uint4 ring_memory[];
  for (int item = pipeline.draw(); item < passes.count * passes.strips; item = pipeline.draw()) {
    const int pass = item / passes.strips;
    const Index top = passes.first_sweep(pass);
    const auto steps = static_cast<int>(passes.recorded.steps_of(top));
    Diamonds feed(*reinterpret_cast<Diamonds::Ring*>(ring_memory), passes.diamonds_of(pass), steps, pipeline,
                  item, item - passes.strips);
    Window<T> window(passes, (Index{item % passes.strips} * warps + threadIdx.x / lanes) * Window<T>::cols,
                     top);
    for (int step = 0; step < steps; ++step) {
#pragma unroll
      for (int turn = 0; turn < diamonds_in_a_step; turn += Diamonds::diamonds_in_a_tick) {
        const auto& diamonds = feed.tick();
        if (turn == 0 && step > 0) window.slide();
#pragma unroll
        for (int d = 0; d < Diamonds::diamonds_in_a_tick; ++d)
          window.apply(diamonds[d], diamonds_in_a_step - 1 - turn - d);
      }
    }
    window.close();
    __syncthreads();
    pipeline.publish(item, INT_MAX);
  }
}

}  // namespace

template <Scalar T>
bool try_small_diamonds(Worker& worker, const RecordedSteps<T>& recorded, Block<T> c) {
  const bool is_double_cheap = device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) <= 2;
  if (recorded.width != widest_band<T> || (sizeof(Real<T>) < sizeof(double) && !is_double_cheap))
    return false;
  constexpr std::size_t shared_bytes = sizeof(typename Feed<T>::Ring);
  const Index blocks = resident_blocks(slide_windows<T>, warps * lanes, shared_bytes);
  const Index strips = blocks_for(c.cols, warps * Window<T>::cols);
  Index left = blocks_for(std::min(recorded.sweeps, recorded.rows), pass_sweeps);
  // Enough passes at a time to keep the GPU full until near their end.
  const Index at_once = blocks_for(left, blocks_for(left * strips, 8 * blocks));
  auto* const diamonds = worker.scratch<Diamond<T>>(at_once * recorded.steps * diamonds_in_a_step);
  for (; left > 0; left -= at_once) {
    const Index count = std::min(left, at_once);
    const Passes<T> passes{recorded,
                           left - 1,
                           diamonds,
                           reinterpret_cast<Number<T>*>(c.data()),
                           c.ld,
                           c.cols,
                           static_cast<int>(count),
                           static_cast<int>(strips)};
    constexpr unsigned in_a_block = 4;
    launch(worker, form_small_diamonds<T>,
           dim3(static_cast<unsigned>(recorded.steps), diamonds_in_a_step / in_a_block,
                static_cast<unsigned>(count)),
           dim3(lanes, in_a_block), passes);
    launch(worker, slide_windows<T>,
           Launch{static_cast<unsigned>(std::min(blocks, count * strips)), warps * lanes, shared_bytes},
           passes, Pipeline(worker, count * strips));
  }
  return true;
}
TESSERA_INSTANTIATE(try_small_diamonds);

}  // namespace tessera::detail::gpu

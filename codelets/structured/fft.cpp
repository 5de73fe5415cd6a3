#include "codelets/structured/fft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <memory>
#include <mutex>

#include "codelets/vendor.hpp"
#include "fft/transforms.hpp"
#include "tessera/error.hpp"
#include "tiles/instantiate.hpp"

#if TESSERA_CUDA
#include <cufft.h>
#endif

namespace tessera::detail {
namespace {

template <class R>
void transform_on_cpu(FftKind kind, Block<std::complex<R>> block) {
  const FftColumns<R> columns{block.data(), static_cast<std::size_t>(block.rows),
                              static_cast<std::size_t>(block.cols), static_cast<std::size_t>(block.ld)};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return avx2::transform_columns(kind, columns);
#endif
  portable::transform_columns(kind, columns);
}

}  // namespace

Index fast_fft_length(Index least) {
  const auto with_twos = [&](Index odd) {
    return odd * static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>((least + odd - 1) / odd)));
  };
  return std::min({with_twos(1), with_twos(3), with_twos(5), with_twos(9), with_twos(15)});
}

template <std::floating_point R>
void cpu::fft(Worker& /*worker*/, Fourier direction, Block<std::complex<R>> columns) {
  transform_on_cpu<R>({.forward = direction == Fourier::forward}, columns);
}
TESSERA_INSTANTIATE_REAL(cpu::fft);

template <std::floating_point R>
void cpu::real_fft(Worker& /*worker*/, Fourier direction, Block<std::complex<R>> columns) {
  transform_on_cpu<R>({.forward = direction == Fourier::forward, .real = true}, columns);
}
TESSERA_INSTANTIATE_REAL(cpu::real_fft);

#if TESSERA_CUDA
namespace {

// Only one thread makes or destroys plans at a time.
std::recursive_mutex planner_mutex;

// A long transform's plan is large, so few are kept.
constexpr std::size_t most_plans = 128;
using PlanKey = std::array<Index, 4>;

void check_cufft(cufftResult status, const char* what) {
  if (status == CUFFT_SUCCESS) return;
  throw Error(status == CUFFT_ALLOC_FAILED ? ErrorKind::out_of_memory : ErrorKind::device,
              fmt::format("cuFFT failed in {} with status {}", what, static_cast<int>(status)));
}

// It owns no workspace, and takes scratch memory for each transform.
struct CufftPlan {
  CufftPlan() { check_cufft(cufftCreate(&handle), "starting"); }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() {
    const std::scoped_lock lock(planner_mutex);
    cufftDestroy(handle);
  }

  cufftHandle handle = 0;
  std::size_t workspace_bytes = 0;
};

std::unique_ptr<CufftPlan> plan_on_gpu(long long rows, long long cols, long long ld, cufftType type) {
  const std::scoped_lock lock(planner_mutex);
  auto plan = std::make_unique<CufftPlan>();
  check_cufft(cufftSetAutoAllocation(plan->handle, 0), "planning");
  check_cufft(
      cufftMakePlanMany64(plan->handle, 1, &rows, &ld, 1, ld, &ld, 1, ld, type, cols, &plan->workspace_bytes),
      "planning");
  // What planning has sent to the GPU may still be on its way, and a worker's stream would not wait for it.
  gpu::check_cuda(cudaDeviceSynchronize(), "planning a transform");
  return plan;
}

// cuFFT is safe only where each thread has plans of its own. A worker's last until it ends.
const CufftPlan& own_plan(gpu::Worker& worker, Index rows, Index cols, Index ld, cufftType type) {
  thread_local std::map<PlanKey, std::unique_ptr<CufftPlan>> plans;
  const PlanKey key{rows, cols, ld, type};
  if (const auto found = plans.find(key); found != plans.end()) return *found->second;
  const bool is_full = plans.size() >= most_plans;
  if (is_full) worker.synchronize();  // its transforms may still be running
  worker.alone([&] {
    if (is_full) plans.clear();
    plans.emplace(key, plan_on_gpu(rows, cols, ld, type));
  });
  return *plans.at(key);
}

}  // namespace

template <std::floating_point R>
void gpu::fft(Worker& worker, Fourier direction, Block<std::complex<R>> columns) {
  if (columns.rows <= 1 || columns.cols == 0) return;
  const CufftPlan& plan =
      own_plan(worker, columns.rows, columns.cols, columns.ld, routine<R>(CUFFT_C2C, CUFFT_Z2Z));
  check_cufft(cufftSetStream(plan.handle, worker.stream()), "choosing a stream");
  if (const auto bytes = static_cast<Index>(plan.workspace_bytes); bytes > 0)
    check_cufft(cufftSetWorkArea(plan.handle, worker.scratch<std::byte>(bytes)), "taking workspace");
  auto* data = native(columns.data());
  check_cufft(routine<R>(cufftExecC2C, cufftExecZ2Z)(
                  plan.handle, data, data, direction == Fourier::forward ? CUFFT_FORWARD : CUFFT_INVERSE),
              "a transform");
}
TESSERA_INSTANTIATE_REAL(gpu::fft);
#endif

}  // namespace tessera::detail

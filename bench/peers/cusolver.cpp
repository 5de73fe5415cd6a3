#include "bench/peers/cusolver.hpp"

#if TESSERA_CUDA

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "tessera/error.hpp"

namespace tessera::bench {
namespace {

void on_all_cores(Index count, const std::function<void(Index)>& work) {
  std::atomic<Index> next = 0;
  std::vector<std::jthread> threads(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (Index item = next++; item < count; item = next++) work(item);
    });
  }
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // or Tessera's next check would find it
  throw Error(status == cudaErrorMemoryAllocation ? ErrorKind::out_of_memory : ErrorKind::device,
              fmt::format("CUDA: {}", cudaGetErrorString(status)));
}

void check(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw Error(ErrorKind::device, fmt::format("cuSOLVER returned status {}", static_cast<int>(status)));
}

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(ErrorKind::device, fmt::format("cuBLAS: {}", cublasGetStatusString(status)));
}

DeviceBuffer::DeviceBuffer(std::size_t bytes)
    : memory_(owned<void>([&](void** memory) { return cudaMalloc(memory, std::max<std::size_t>(bytes, 1)); },
                          cudaFree)),
      size_(bytes) {}

void DeviceBuffer::fill_columns(Index cols, const std::function<void(Index, void*)>& column) const {
  constexpr Index batch_bytes = Index{128} << 20;
  const Index column_bytes = static_cast<Index>(size_) / cols;
  const Index batch = std::clamp<Index>(batch_bytes / column_bytes, 1, cols);
  const auto pinned = owned<void>(
      [&](void** memory) { return cudaMallocHost(memory, static_cast<std::size_t>(batch * column_bytes)); },
      cudaFreeHost);
  auto* const staging = static_cast<std::byte*>(pinned.get());
  for (Index first = 0; first < cols; first += batch) {
    const Index count = std::min(batch, cols - first);
    on_all_cores(count, [&](Index j) { column(first + j, staging + j * column_bytes); });
    check(cudaMemcpy(data<std::byte>() + first * column_bytes, staging,
                     static_cast<std::size_t>(count * column_bytes), cudaMemcpyHostToDevice));
  }
}

Cusolver::Cusolver()
    : solver_(owned<cusolverDnContext>(cusolverDnCreate, cusolverDnDestroy)),
      params_(owned<cusolverDnParams>(cusolverDnCreateParams, cusolverDnDestroyParams)),
      blas_(owned<cublasContext>(cublasCreate, cublasDestroy)) {}

std::string Cusolver::version() {
  const auto part = [](libraryPropertyType which) {
    int value = 0;
    check(cusolverGetProperty(which, &value));
    return value;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

}  // namespace tessera::bench

#endif

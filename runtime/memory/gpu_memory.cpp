#include "runtime/memory/gpu_memory.hpp"

#if TESSERA_CUDA
#include <fmt/core.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "runtime/machine/cuda.hpp"
#include "runtime/memory/block_cache.hpp"
#include "runtime/memory/usage.hpp"
#include "runtime/starpu/worker.hpp"
#include "tessera/error.hpp"

namespace tessera::detail::gpu_memory {
namespace {

constexpr Index page = 4096;
constexpr Index huge_page = 2 << 20;

Index rounded_up(Index bytes, Index unit) { return (bytes + unit - 1) / unit * unit; }

// Faulting the pages in, as huge ones, is most of the cost of pinning, and here it does not hold the driver.
void* obtain_pinned(int gpu, Index bytes) {
  const Index alignment = bytes >= huge_page ? huge_page : page;
  const auto size = static_cast<std::size_t>(rounded_up(bytes, alignment));
  auto* block = static_cast<char*>(std::aligned_alloc(static_cast<std::size_t>(alignment), size));
  if (block == nullptr) return nullptr;
  if (alignment == huge_page) madvise(block, size, MADV_HUGEPAGE);
  for (Index offset = 0; offset < bytes; offset += page) block[offset] = 0;
  // Where the system refuses to pin more, copies are only slower.
  with_gpu(gpu, [&] {
    cudaHostRegister(block, static_cast<std::size_t>(bytes), cudaHostRegisterPortable);
    return cudaGetLastError();
  });
  return block;
}

void give_up_pinned(int gpu, void* block) {
  with_gpu(gpu, [&] {
    cudaHostUnregister(block);
    return cudaGetLastError();
  });
  std::free(block);
}

// Where one GPU goes by several numbers, a pool needs the driver's. Drivers before CUDA 12.8 cannot tell it.
int device_for_pool(int gpu) {
#if CUDART_VERSION >= 12080
  if (int device = 0; cudaStreamGetDevice(cudaStreamPerThread, &device) == cudaSuccess) return device;
  cudaGetLastError();
#endif
  return gpu;
}

// It keeps what it has, and ties no stream to another.
cudaMemPool_t make_pool(int gpu) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device_for_pool(gpu)};
  cudaMemPool_t pool = nullptr;
  gpu::check_cuda(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
  std::uint64_t keep_all = std::numeric_limits<std::uint64_t>::max();
  int never = 0;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
  cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &never);
  return pool;
}

struct DevicePools {
  explicit DevicePools(int gpu)
      : id(gpu),
        scratch(with_gpu(id, [gpu] { return make_pool(gpu); })),
        tiles({[this](Index bytes) { return with_gpu(id, [&] { return obtain(bytes); }); },
               [this](void* block) { with_gpu(id, [&] { return cudaFree(block); }); }},
              0) {}
  DevicePools(const DevicePools&) = delete;
  DevicePools& operator=(const DevicePools&) = delete;
  ~DevicePools() {
    with_gpu(id, [&] { return cudaMemPoolDestroy(scratch); });
  }

  [[nodiscard]] void* obtain(Index bytes) const {
    void* block = nullptr;
    if (cudaMalloc(&block, static_cast<std::size_t>(bytes)) == cudaSuccess) return block;
    cudaGetLastError();
    cudaMemPoolTrimTo(scratch, 0);
    return nullptr;
  }

  int id;
  cudaMemPool_t scratch;
  BlockCache tiles;
};

struct MemoryPools {
  explicit MemoryPools(int gpu)
      : pinned({[gpu](Index bytes) { return obtain_pinned(gpu, bytes); },
                [gpu](void* block) { give_up_pinned(gpu, block); }},
               std::numeric_limits<Index>::max()) {}

  BlockCache pinned;
  std::map<int, DevicePools> devices;
  std::atomic<int> short_gpu = -1;
  std::mutex stand_ins_mutex;
  std::set<void*> stand_ins;
};

MemoryPools* pools = nullptr;

Error shortage(int gpu, std::string_view detail) {
  return {
      ErrorKind::out_of_memory,
      fmt::format("GPU {} is full: {}. Free some of its memory, or give Tessera a lower limit", gpu, detail)};
}

}  // namespace

Index available(const Gpu& gpu) {
  constexpr std::size_t for_the_libraries = 384 << 20;
  std::size_t free = 0;
  std::size_t total = 0;
  const cudaError_t status = with_gpu(gpu.id, [&] { return cudaMemGetInfo(&free, &total); });
  if (status != cudaErrorMemoryAllocation) gpu::check_cuda(status, "starting");
  if (free < for_the_libraries) {
    throw Error(ErrorKind::out_of_memory,
                fmt::format("GPU {} is full: other programs have left {} bytes to work in", gpu.id, free));
  }
  return static_cast<Index>(free);
}

void start(const std::vector<Gpu>& gpus) {
  auto started = std::make_unique<MemoryPools>(gpus.front().id);
  for (const Gpu& gpu : gpus) started->devices.try_emplace(gpu.id, gpu.id);
  pools = started.release();
}

void stop() { delete std::exchange(pools, nullptr); }

void set_room_for_tiles(Index bytes) {
  for (auto& entry : pools->devices) entry.second.tiles.set_limit(bytes);
}

void* allocate_tile(int gpu, Index bytes) {
  const auto [block, over_limit] = pools->devices.at(gpu).tiles.take(bytes);
  if (block != nullptr) memory_usage().gpus.add(bytes);
  if (block != nullptr || over_limit) return block;
  pools->short_gpu = gpu;
  void* stand_in = allocate_pinned(bytes);
  const std::scoped_lock lock(pools->stand_ins_mutex);
  pools->stand_ins.insert(stand_in);
  return stand_in;
}

void free_tile(int gpu, void* block, Index bytes) {
  const std::scoped_lock lock(pools->stand_ins_mutex);
  if (pools->stand_ins.erase(block) > 0) return free_pinned(block, bytes);
  memory_usage().gpus.add(-bytes);
  pools->devices.at(gpu).tiles.put_back(block, bytes);
}

void require_no_shortage() {
  if (const int gpu = pools->short_gpu; gpu >= 0) throw shortage(gpu, "there is no room for another tile");
}

void forget_shortage() { pools->short_gpu = -1; }

void* allocate_pinned(Index bytes) {
  void* block = pools->pinned.take(rounded_up(bytes, page)).block;
  if (block != nullptr) memory_usage().host.add(bytes);
  return block;
}

void free_pinned(void* block, Index bytes) {
  memory_usage().host.add(-bytes);
  pools->pinned.put_back(block, rounded_up(bytes, page));
}

void* allocate_scratch(int gpu, Index bytes, cudaStream_t stream) {
  DevicePools& device = pools->devices.at(gpu);
  void* block = nullptr;
  const auto allocate = [&] {
    return cudaMallocFromPoolAsync(&block, static_cast<std::size_t>(bytes), device.scratch, stream);
  };
  cudaError_t status = allocate();
  if (status == cudaErrorMemoryAllocation) {
    device.tiles.release_idle();
    status = allocate();
    cudaGetLastError();
  }
  if (status == cudaErrorMemoryAllocation)
    throw shortage(gpu, fmt::format("there is no room for {} bytes of scratch", bytes));
  gpu::check_cuda(status, "allocating scratch memory");
  memory_usage().gpus.add(bytes);
  return block;
}

void free_scratch(void* block, Index bytes, cudaStream_t stream) {
  memory_usage().gpus.add(-bytes);
  cudaFreeAsync(block, stream);
}

void release_idle() {
  pools->pinned.release_idle();
  for (auto& entry : pools->devices) {
    DevicePools& device = entry.second;
    device.tiles.release_idle();
    // A pool gives back only what the host has seen to be free.
    with_gpu(device.id, [&] {
      cudaDeviceSynchronize();
      return cudaMemPoolTrimTo(device.scratch, 0);
    });
  }
}

}  // namespace tessera::detail::gpu_memory
#endif

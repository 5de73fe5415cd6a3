#include "runtime/memory/interface.hpp"

#include <fmt/core.h>
#include <starpu.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "runtime/comm/end_job.hpp"
#include "runtime/memory/gpu_memory.hpp"
#include "runtime/memory/host_memory.hpp"
#include "runtime/memory/usage.hpp"
#include "runtime/trace/tracer.hpp"

namespace tessera::detail {
namespace {

Bytes& bytes_in(void* interface) { return *static_cast<Bytes*>(interface); }
Bytes& bytes_of(Handle handle, unsigned node = STARPU_MAIN_RAM) {
  return bytes_in(starpu_data_get_interface_on_node(handle, node));
}

[[maybe_unused]] bool is_gpu(unsigned node) { return starpu_node_get_kind(node) == STARPU_CUDA_RAM; }

void* allocate_for(const Bytes& bytes, [[maybe_unused]] unsigned node) {
  void* block = nullptr;
#if TESSERA_CUDA
  if (is_gpu(node)) return gpu_memory::allocate_tile(starpu_memory_node_get_devid(node), bytes.capacity);
  if (bytes.for_gpus) block = gpu_memory::allocate_pinned(bytes.capacity);
#endif
  if (!bytes.for_gpus) block = allocate_on_host(bytes.capacity);
  // StarPU would ask again for ever.
  if (block == nullptr) end_job(fmt::format("the host has no memory for a tile of {} bytes", bytes.capacity));
  return block;
}

void free_from(void* interface, [[maybe_unused]] unsigned node) {
  const Bytes& bytes = bytes_in(interface);
#if TESSERA_CUDA
  if (is_gpu(node))
    return gpu_memory::free_tile(starpu_memory_node_get_devid(node), bytes.address, bytes.capacity);
  if (bytes.for_gpus) return gpu_memory::free_pinned(bytes.address, bytes.capacity);
#endif
  free_on_host(bytes.address, bytes.capacity);
}

#if TESSERA_CUDA
std::string name_of(unsigned node) {
  return is_gpu(node) ? fmt::format("GPU {}", starpu_memory_node_get_devid(node)) : "host";
}

struct TracedCopy {
  std::string lane;
  Tracer::Clock::time_point start{};

  static void begin(void* self) { static_cast<TracedCopy*>(self)->start = Tracer::Clock::now(); }
  static void end(void* self) {
    const std::unique_ptr<TracedCopy> copy(static_cast<TracedCopy*>(self));
    Tracer::record_copy(copy->lane, copy->start);
  }
};

int start_copy(void* source, unsigned from, void* target, unsigned to, cudaStream_t stream) {
  const Index size = bytes_in(source).size;
  MemoryUsage& usage = memory_usage();
  std::atomic<Index>& arriving = is_gpu(from) ? usage.between_gpus : usage.to_gpus;
  (is_gpu(to) ? arriving : usage.from_gpus) += size;

  auto* traced = Tracer::traces_copies() ? new TracedCopy{name_of(from) + " to " + name_of(to)} : nullptr;
  if (traced != nullptr) cudaLaunchHostFunc(stream, TracedCopy::begin, traced);
  const cudaError_t status = cudaMemcpyAsync(bytes_in(target).address, bytes_in(source).address,
                                             static_cast<std::size_t>(size), cudaMemcpyDefault, stream);
  if (status != cudaSuccess) end_job(fmt::format("the GPU failed in a copy: {}", cudaGetErrorString(status)));
  if (traced != nullptr) cudaLaunchHostFunc(stream, TracedCopy::end, traced);
  return -EAGAIN;
}

int copy_now(void* source, unsigned from, void* target, unsigned to) {
  start_copy(source, from, target, to, cudaStreamPerThread);
  cudaStreamSynchronize(cudaStreamPerThread);
  return 0;
}
#endif

const starpu_data_copy_methods copy_methods = [] {
  starpu_data_copy_methods methods{};
  methods.ram_to_ram = [](void* source, unsigned /*from*/, void* target, unsigned /*to*/) {
    std::memcpy(bytes_in(target).address, bytes_in(source).address,
                static_cast<std::size_t>(bytes_in(source).size));
    return 0;
  };
#if TESSERA_CUDA
  methods.ram_to_cuda_async = methods.cuda_to_ram_async = methods.cuda_to_cuda_async = start_copy;
  methods.ram_to_cuda = methods.cuda_to_ram = methods.cuda_to_cuda = copy_now;
#endif
  return methods;
}();

starpu_data_interface_ops make_operations() {
  starpu_data_interface_ops ops{};
  ops.interfaceid = STARPU_UNKNOWN_INTERFACE_ID;
  ops.interface_size = sizeof(Bytes);
  // This also makes eviction take the least recently used, where StarPU would take any unchanged tile first.
  ops.dontcache = 1;
  ops.copy_methods = &copy_methods;
  ops.register_data_handle = [](Handle handle, int /*owner*/, void* interface) {
    for (unsigned node = 0; node < STARPU_MAXNODES; ++node) bytes_of(handle, node) = bytes_in(interface);
  };
  ops.unregister_data_handle = [](Handle handle) {
    const std::unique_ptr<Lingering> lingering(static_cast<Lingering*>(starpu_data_get_user_data(handle)));
    if (lingering) **lingering -= bytes_of(handle).capacity;
  };
  ops.allocate_data_on_node = [](void* interface, unsigned node) -> starpu_ssize_t {
    Bytes& bytes = bytes_in(interface);
    bytes.address = allocate_for(bytes, node);
    return bytes.address == nullptr ? -ENOMEM : bytes.capacity;
  };
  ops.free_data_on_node = free_from;
  ops.to_pointer = [](void* interface, unsigned /*node*/) { return bytes_in(interface).address; };
  ops.get_size = [](Handle handle) { return static_cast<std::size_t>(bytes_of(handle).size); };
  ops.get_alloc_size = [](Handle handle) { return static_cast<std::size_t>(bytes_of(handle).capacity); };
  ops.footprint = [](Handle handle) { return static_cast<std::uint32_t>(bytes_of(handle).capacity); };
  return ops;
}

starpu_data_interface_ops& operations() {
  static starpu_data_interface_ops instance = make_operations();
  return instance;
}

}  // namespace

void announce_interface() {
  starpu_data_register_ops(&operations());
  // StarPU would otherwise put off our host allocations as too slow for a GPU's worker.
  starpu_malloc_on_node_set_default_flags(STARPU_MAIN_RAM, 0);
}

Handle register_bytes(Bytes bytes) {
  Handle handle = nullptr;
  starpu_data_register(&handle, -1, &bytes, &operations());
  return handle;
}

void count_until_unregistered(Handle handle, const Lingering& lingering) {
  *lingering += bytes_of(handle).capacity;
  starpu_data_set_user_data(handle, new Lingering(lingering));
}

}  // namespace tessera::detail

#include "runtime/machine/current_gpu.hpp"

#if TESSERA_CUDA
#include <cuda.h>
#include <dlfcn.h>

#include "runtime/machine/cuda.hpp"

namespace tessera::detail {
namespace {

// Linking the driver would keep the library from loading on machines without one.
template <class... Arguments>
CUresult call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  void* const function = driver == nullptr ? nullptr : dlsym(driver, name);
  return function == nullptr ? CUDA_ERROR_NOT_FOUND
                             : reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  call_driver("cuCtxGetCurrent", &context);
  return context;
}

}  // namespace

std::optional<int> gpu_of_this_thread() {
  int id = 0;
  if (current_context() == nullptr || cudaGetDevice(&id) != cudaSuccess) return std::nullopt;
  return id;
}

CurrentGpu::CurrentGpu(int id) { call_driver("cuCtxPushCurrent_v2", with_gpu(id, current_context)); }

CurrentGpu::~CurrentGpu() {
  CUcontext context = nullptr;
  call_driver("cuCtxPopCurrent_v2", &context);
}

}  // namespace tessera::detail
#else
std::optional<int> tessera::detail::gpu_of_this_thread() { return std::nullopt; }
tessera::detail::CurrentGpu::CurrentGpu(int /*id*/) {}
tessera::detail::CurrentGpu::~CurrentGpu() = default;
#endif

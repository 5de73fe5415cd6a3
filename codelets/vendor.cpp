#include "codelets/vendor.hpp"

#include <fmt/core.h>

#include <memory>

#include "tessera/error.hpp"

namespace tessera::detail {

#if TESSERA_CUDA
namespace gpu {

void check(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorKind::out_of_memory : ErrorKind::device,
              fmt::format("cuBLAS failed in {}: {}", what, cublasGetStatusString(status)));
}

void check(cusolverStatus_t status, const char* what) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw Error(status == CUSOLVER_STATUS_ALLOC_FAILED ? ErrorKind::out_of_memory : ErrorKind::device,
              fmt::format("cuSOLVER failed in {} with status {}", what, static_cast<int>(status)));
}

// Each worker is a thread, which makes its handles on first use and destroys them as it ends.
cublasHandle_t cublas(Worker& worker) {
  thread_local const auto handle = [] {
    cublasHandle_t created = nullptr;
    check(cublasCreate(&created), "starting");
    return std::unique_ptr<cublasContext, decltype(&cublasDestroy)>(created, cublasDestroy);
  }();
  check(cublasSetStream(handle.get(), worker.stream()), "choosing a stream");
  return handle.get();
}

cusolverDnHandle_t cusolver(Worker& worker) {
  thread_local const auto handle = [] {
    cusolverDnHandle_t created = nullptr;
    check(cusolverDnCreate(&created), "starting");
    return std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)>(created, cusolverDnDestroy);
  }();
  check(cusolverDnSetStream(handle.get(), worker.stream()), "choosing a stream");
  return handle.get();
}

}  // namespace gpu
#endif

}  // namespace tessera::detail

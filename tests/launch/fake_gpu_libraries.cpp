#include "tests/launch/fake_gpu_libraries.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <mpi.h>
#include <nccl.h>

#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

tessera::test::Fakes tessera::test::fakes;

namespace {

using tessera::test::fakes;

template <class Function>
Function* next_definition(Function& /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}
#define QUOTED(name) #name
#define REAL(function) next_definition(function, QUOTED(function))

thread_local int selected_gpu = 0;

bool is_on_gpu(const void* address) {
  cudaPointerAttributes attributes{};
  // On another thread, since asking may make a context current.
  std::thread([&] { cudaPointerGetAttributes(&attributes, address); }).join();
  return attributes.type == cudaMemoryTypeDevice;
}

void note_context() {
  void* context = nullptr;
  reinterpret_cast<int (*)(void**)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent"))(&context);
  if (context == nullptr) ++fakes.mpi_calls_without_context;
}

// GPU memory is sent from a copy. It is received in one too, at once, since its offer has arrived by then.
std::vector<std::vector<char>> staged;

const void* stage(const void* address, int bytes) {
  if (!fakes.mpi_is_cuda_aware || !is_on_gpu(address)) return address;
  note_context();
  std::vector<char>& copy = staged.emplace_back(bytes);
  std::thread([&] { cudaMemcpy(copy.data(), address, copy.size(), cudaMemcpyDefault); }).join();
  return copy.data();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): their
// names
extern "C" {

int MPI_Get_processor_name(char* name, int* length) {
  if (!fakes.host) return PMPI_Get_processor_name(name, length);
  *length = std::snprintf(name, MPI_MAX_PROCESSOR_NAME, "node%d", *fakes.host);
  return MPI_SUCCESS;
}

int MPIX_Query_cuda_support() { return fakes.mpi_is_cuda_aware ? 1 : 0; }

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (fakes.mpi_refuses_gpu_memory && is_on_gpu(buffer)) return MPI_ERR_INTERN;
  return PMPI_Isend(stage(buffer, count), count, type, to, tag, comm, request);
}

int MPI_Issend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request* request) {
  return PMPI_Issend(stage(buffer, count), count, type, to, tag, comm, request);
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (!fakes.mpi_is_cuda_aware || !is_on_gpu(buffer))
    return PMPI_Irecv(buffer, count, type, from, tag, comm, request);
  note_context();
  std::vector<char>& copy = staged.emplace_back(count);
  // The trial has tag 0, posts its receive before its send, and does not look at what arrives.
  if (tag == 0) return PMPI_Irecv(copy.data(), count, type, from, tag, comm, request);
  PMPI_Recv(copy.data(), count, type, from, tag, comm, MPI_STATUS_IGNORE);
  std::thread([&] {
    cudaMemcpy(buffer, copy.data(), copy.size(), cudaMemcpyDefault);
    cudaStreamSynchronize(nullptr);
  }).join();
  return PMPI_Irecv(nullptr, 0, type, MPI_PROC_NULL, tag, comm, request);
}

ncclResult_t ncclSend(const void* buffer, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  ++fakes.nccl_sends;
  return fakes.nccl_cannot_connect ? ncclUnhandledCudaError
                                   : REAL(ncclSend)(buffer, count, type, peer, comm, stream);
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  return fakes.nccl_never_connects ? ncclInProgress
                                   : REAL(ncclCommInitRankConfig)(comm, ranks, id, rank, config);
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  if (!fakes.nccl_never_connects) return REAL(ncclCommGetAsyncError)(comm, state);
  *state = ncclInProgress;
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  while (fakes.nccl_waits_to_destroy) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return REAL(ncclCommDestroy)(comm);
}

cudaError_t cudaGetDeviceCount(int* count) {
  const cudaError_t status = REAL(cudaGetDeviceCount)(count);
  if (*count > 0) *count = fakes.gpus_too_old_before_the_real_one + 1;
  return status;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  const cudaError_t status = REAL(cudaGetDeviceProperties)(properties, 0);
  if (device < fakes.gpus_too_old_before_the_real_one) properties->major = 7;
  if (fakes.capability) properties->major = *fakes.capability;
  return status;
}

cudaError_t cudaSetDevice(int device) {
  selected_gpu = device;
  return REAL(cudaSetDevice)(0);
}

cudaError_t cudaGetDevice(int* device) {
  *device = selected_gpu;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  return REAL(cudaDeviceGetAttribute)(value, attribute, 0);
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return fakes.driver_is_old ? cudaErrorCallRequiresNewerDriver : REAL(cudaStreamGetDevice)(stream, device);
}
#endif

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  fakes.device_of_last_pool = properties->location.id;
  cudaMemPoolProps on_the_real_one = *properties;
  on_the_real_one.location.id = 0;
  return REAL(cudaMemPoolCreate)(pool, &on_the_real_one);
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

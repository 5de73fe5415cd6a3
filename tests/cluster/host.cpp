// A simulation code whose rank 1 goes wrong in the way that its argument names, while the others factorize.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string_view>
#include <thread>

#include "tessera/tessera.h"
#include "tessera/tessera.hpp"

namespace {

using namespace tessera;

const Options modest{.device = Device::cpu, .tile = 256, .threads = 2};

void factorize(const Context& context) {
  Matrix<double> a(context, 1024, 1024);
  a.fill([](Index i, Index j) { return i == j ? 2000 : 1; });
  static_cast<void>(cholesky(std::move(a)));
}

int with_null_handle(bool on_all_ranks) {
  tessera_context* context = nullptr;
  const tessera_options options{.device = TESSERA_DEVICE_CPU, .threads = 1};
  tessera_context_create(MPI_COMM_WORLD, &options, &context);
  tessera_context_info info{};
  tessera_context_inquire(context, &info);
  tessera_statistics sums{};
  tessera_context_statistics(on_all_ranks || info.rank == 1 ? nullptr : context, &sums);
  if (on_all_ranks) {
    if (info.rank == 1) std::this_thread::sleep_for(std::chrono::seconds(5));
    if (tessera_context_statistics(context, &sums) != TESSERA_SUCCESS) return 1;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  tessera_context_destroy(context);
  return 0;
}

// Prints the threads that a factorization leaves behind, and the host's own count for OpenMP.
int count_threads() {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto set_openmp = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "omp_set_num_threads"));
  const auto get_openmp = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
  const Context context(MPI_COMM_WORLD, modest);
  set_openmp(5);
  const auto before = threads();
  factorize(context);
  std::printf("%td %d\n", threads() - before, get_openmp());
  return 0;
}

int run(std::string_view fault) {
  if (fault.starts_with("null")) return with_null_handle(fault == "null-on-all");
  if (fault == "count-threads") return count_threads();
  if (fault == "finalize") MPI_Init(nullptr, nullptr);
  const Context context(MPI_COMM_WORLD, modest);
  factorize(context);
  if (fault == "fail-together") {
    if (context.rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(300));
    throw std::runtime_error("the last words of rank " + std::to_string(context.rank()));
  }
  if (context.rank() == 1) {
    if (fault == "throw") throw std::runtime_error("the mesh is broken");
    if (fault == "exit") std::exit(0);
    if (fault == "finalize") MPI_Finalize();
    return fault == "return-1" ? 1 : 0;
  }
  if (fault == "return-1") MPI_Barrier(MPI_COMM_WORLD);
  if (fault == "outlast") std::this_thread::sleep_for(std::chrono::seconds(5));
  factorize(fault == "outlast" ? Context(MPI_COMM_SELF) : context);
  return 0;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  try {
    return run(argv[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "host: %s\n", error.what());
    return 7;
  }
}

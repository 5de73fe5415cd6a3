#include "runtime/machine/host_blas.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/machine/environment.hpp"
#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

// Null if no library of the process has it.
template <class Function>
Function* blas_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

enum class OpenblasThreads : std::uint8_t { none, pthreads, openmp };

std::optional<OpenblasThreads> openblas_threads() {
  static auto* const query = blas_function<int()>("openblas_get_parallel");
  return query == nullptr ? std::nullopt : std::optional(static_cast<OpenblasThreads>(query()));
}

// A library's count of threads for the whole process.
template <class Count>
class ThreadSetting {
 public:
  ThreadSetting(const char* getter, const char* setter, bool applies = true)
      : get_(applies ? blas_function<Count()>(getter) : nullptr), set_(blas_function<void(Count)>(setter)) {}

  void make_serial() {
    if (get_ == nullptr || set_ == nullptr) return;
    of_host_ = get_();
    set_(1);
  }
  void restore() const {
    if (of_host_) set_(*of_host_);
  }

 private:
  Count (*get_)();
  void (*set_)(Count);
  std::optional<Count> of_host_;
};

struct ProcessWideThreads {
  std::mutex mutex;
  int serial_scopes = 0;
  // With OpenMP, OpenBLAS would change the host's own count of threads.
  ThreadSetting<int> openblas{"openblas_get_num_threads", "openblas_set_num_threads",
                              openblas_threads() == OpenblasThreads::pthreads};
  ThreadSetting<std::int64_t> blis{"bli_thread_get_num_threads", "bli_thread_set_num_threads"};
};

ProcessWideThreads& process_wide_threads() {
  static ProcessWideThreads threads;
  return threads;
}

}  // namespace

// LAPACK's version comes as three integers, so it shows their width without reading any.
void require_usable_blas() {
  auto* const version = blas_function<void(int*, int*, int*)>("ilaver_");
  alignas(std::int64_t) std::array<int, 6> halves{-1, -1, -1, -1, -1, -1};
  if (version != nullptr) version(halves.data(), &halves[2], &halves[4]);
  if (halves[1] == -1) return;
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(version), &library);
  throw Error(ErrorKind::device,
              fmt::format("the LAPACK in {} has 64-bit integers, and Tessera needs one with 32: "
                          "link its LP64 interface",
                          library.dli_fname));
}

bool blas_is_thread_safe() {
  static const bool is_safe = [] {
    if (openblas_threads() != OpenblasThreads::none || environment_text("TESSERA_BLAS_HAS_LOCKS") == "1")
      return true;
    const std::string_view options = blas_function<const char*()>("openblas_get_config")();
    return options.find("USE_LOCKING") != std::string_view::npos;
  }();
  return is_safe;
}

std::unique_lock<std::recursive_mutex> take_turn_in_blas() {
  static std::recursive_mutex blas;
  return blas_is_thread_safe() ? std::unique_lock<std::recursive_mutex>() : std::unique_lock(blas);
}

void map_blas_buffers(int threads) {
  auto* const take = blas_function<void*(int)>("blas_memory_alloc");
  auto* const put_back = blas_function<void(void*)>("blas_memory_free");
  if (take == nullptr || put_back == nullptr) return;
  std::vector<void*> buffers(static_cast<std::size_t>(threads));
  for (void*& buffer : buffers) buffer = take(0);
  for (void* buffer : buffers) put_back(buffer);
}

SerialBlas::SerialBlas() {
  ProcessWideThreads& threads = process_wide_threads();
  const std::scoped_lock lock(threads.mutex);
  if (threads.serial_scopes++ > 0) return;
  threads.openblas.make_serial();
  threads.blis.make_serial();
}

SerialBlas::~SerialBlas() {
  ProcessWideThreads& threads = process_wide_threads();
  const std::scoped_lock lock(threads.mutex);
  if (--threads.serial_scopes > 0) return;
  threads.openblas.restore();
  threads.blis.restore();
}

void make_blas_serial_on_this_thread() {
  thread_local bool is_serial = false;
  if (std::exchange(is_serial, true)) return;
  if (auto* const set = blas_function<void(int)>("omp_set_num_threads")) set(1);
  if (auto* const set = blas_function<int(int)>("MKL_Set_Num_Threads_Local")) set(1);
  if (auto* const set = blas_function<void(std::int64_t)>("bli_thread_set_num_threads")) set(1);
}

}  // namespace tessera::detail

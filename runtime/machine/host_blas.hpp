// The BLAS that serves this process. Any build of OpenBLAS may replace the one that we linked, since all have
// one soname, and a host program's own BLAS comes before either.
#pragma once

#include <mutex>

#include "tessera/types.hpp"

namespace tessera::detail {

// Throws `device` if its integers have 64 bits.
void require_usable_blas();

// A serial OpenBLAS without locks gives wrong results if two threads are in it.
[[nodiscard]] bool blas_is_thread_safe();
inline constexpr const char* serial_blas_notice =
    "a rank has one CPU worker, since this OpenBLAS is not safe for threads: install its pthread build";

// Holds a lock only for such a one.
[[nodiscard]] std::unique_lock<std::recursive_mutex> take_turn_in_blas();

// OpenBLAS maps a buffer for each thread that is in it, and tries for ever where that fails. This maps them
// at once.
inline constexpr Index blas_buffer_bytes = Index{129} << 20;
void map_blas_buffers(int threads);

// The workers are the parallelism, so BLAS has one thread while this lives. Then the host's setting returns.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();
};

// For a worker within that time: OpenMP, MKL and newer BLIS have a setting for each thread.
void make_blas_serial_on_this_thread();

}  // namespace tessera::detail

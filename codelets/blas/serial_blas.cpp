#include "codelets/blas/serial_blas.hpp"

#include <mutex>

#include "codelets/vendor.hpp"

namespace tessera::detail {
namespace {
std::mutex blas_threads_mutex;
int serial_scopes = 0;
int host_blas_threads = 1;
}  // namespace

SerialBlas::SerialBlas() {
  const std::scoped_lock lock(blas_threads_mutex);
  if (serial_scopes++ > 0) return;
  host_blas_threads = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  const std::scoped_lock lock(blas_threads_mutex);
  if (--serial_scopes == 0) openblas_set_num_threads(host_blas_threads);
}

}  // namespace tessera::detail

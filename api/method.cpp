#include "tessera/method.hpp"

#include <array>

namespace tessera {

std::string_view name(Method method) {
  return std::to_array<std::string_view>(
             {"auto", "schur", "fft", "pivoted", "lu", "cholesky", "ldl", "qr", "svd"})
      .at(static_cast<std::size_t>(method));
}

}  // namespace tessera

#include "api/factors.hpp"

#include <fmt/core.h>

namespace tessera::detail {

void require_no_zero_pivot(std::optional<Index> zero_pivot) {
  if (zero_pivot)
    throw Error(ErrorKind::singular, fmt::format("the matrix is singular: pivot {} is zero", *zero_pivot),
                zero_pivot);
}

}  // namespace tessera::detail

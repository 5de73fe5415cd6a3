#pragma once

#include <tuple>

#include "io/scalar_type.hpp"

namespace tessera::bench {

/// The one of four alternatives, in LAPACK's order s, d, c, z, that serves T.
template <Scalar T, class S, class D, class C, class Z>
constexpr auto pick(S s, D d, C c, Z z) {
  constexpr std::size_t position = (io::scalar_type<T>.complex ? 2 : 0) + (io::scalar_type<T>.single ? 0 : 1);
  return std::get<position>(std::tuple(s, d, c, z));
}

}  // namespace tessera::bench

#pragma once

#include "algorithms/structured/cauchy_matrix.hpp"

namespace tessera::detail::cauchy {

// Retires all lines, and returns det C. It stops at a column that has no pivot, and returns 0.
template <class R>
LogDet<std::complex<double>> eliminate_cauchy(Generators<R>& c, Kept kept);

}  // namespace tessera::detail::cauchy

#pragma once

#include <cstdint>

#include "io/builtin/blocks.hpp"

namespace tessera::io {

/// U diag(s) Vᴴ, with s evenly spaced from 1 to 1e-4. U and V are the orthogonal matrix of the Hartley
/// transform, each with its rows in a random order and multiplied by random signs, or phases if T is complex.
/// The values of s come in a random order too, with random signs.
template <Scalar T>
[[nodiscard]] Blocks<T> spread_blocks(Index order, std::uint64_t seed);

}  // namespace tessera::io

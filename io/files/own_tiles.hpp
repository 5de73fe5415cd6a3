// A .npy file that each rank reads its own tiles from.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "io/files/reader.hpp"

namespace tessera::io {

/// The first entry that has each flaw, counted in the file's order.
using FirstFlaws = std::map<Flaw, Index>;

/// Nothing, unless all ranks that own tiles find rank 0's very file under its path. Collective.
template <Scalar T>
[[nodiscard]] std::optional<FirstFlaws> read_own_tiles(std::string path, Order order,
                                                       const NpyEncoding& encoding,
                                                       std::optional<Triangle> triangle, Matrix<T>& a);

}  // namespace tessera::io

// A float32 is nearly the sum of two float16, high + low. Three products of those, on a GPU's tensor cores,
// give a product to 22 bits. They are the one product [high low high] · [low; high; high], whose small terms
// are summed first.
//
// cuBLAS has no complex float16, so a complex product is a real one: the right factor and the result have
// the two parts of an entry in two rows, and the left factor has [re −im; im re].
#pragma once

#include <cstdint>

#include "runtime/starpu/worker.hpp"
#include "tiles/block.hpp"

namespace tessera::detail {

using Float16 = std::uint16_t;

template <Scalar T>
inline constexpr Index parts_of = is_complex<T> ? 2 : 1;

// Zeros pad each third, and the rows, to the alignment that tensor cores want.
template <Scalar T>
Region shape_of_halves(Side side, const Region& factor) {
  const auto padded = [](Index length) { return (length * parts_of<T> + 7) / 8 * 8; };
  if (side == Side::left) return {{}, padded(factor.rows), 3 * padded(factor.cols)};
  return {{}, 3 * padded(factor.rows), factor.cols};
}

namespace gpu {

// Of scale · factor.
template <Scalar T>
void split_into_halves(Worker& worker, Side side, float scale, Block<const T> factor, Block<Float16> halves);

}  // namespace gpu

}  // namespace tessera::detail

#pragma once

#include "codelets/lapack/getrf.hpp"
#include "codelets/mixed/halves.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Products in single precision on the tensor cores, for an elimination on GPUs: see halves.hpp.
template <Scalar T>
class TensorCoreUpdates {
 public:
  // An entry of a factor beyond these may turn into an infinity.
  TensorCoreUpdates(double largest_left, double largest_right);

  // Submits the split of a tile into the form that products take.
  [[nodiscard]] Tile<Float16> halves_of(Priority priority, Side side, const Tile<T>& factor) const;

  // Submits C = C − A B, for a C that is seen as it is stored.
  void subtract_product(Priority priority, const Tile<Float16>& a, const Tile<Float16>& b,
                        const Tile<T>& c) const;

  [[nodiscard]] WideUpdate<T> within_a_panel() const;

 private:
  float left_scale_;
  float right_scale_;
};

}  // namespace tessera::detail

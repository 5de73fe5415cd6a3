#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "codelets/mixed/halves.hpp"
#include "runtime/graph/host_future.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Products in single precision on the tensor cores: see halves.hpp. It is for an elimination on GPUs, in
// which a tile that has been a factor stays as it is, so that it is split only once.
template <Scalar T>
class TensorCoreUpdates {
 public:
  struct Factors {
    double largest;    // an entry beyond it may turn into an infinity
    std::size_t kept;  // so many of the latest are used again
  };

  TensorCoreUpdates(Factors left, Factors right) : left_(Side::left, left), right_(Side::right, right) {}

  // Submits C = C − A B, for a C that is seen as it is stored.
  void subtract_product(Priority priority, const Tile<T>& a, const Tile<T>& b, const Tile<T>& c);

  // Submits `getrf`.
  [[nodiscard]] HostFuture<Index> factor_panel(Priority priority, const std::vector<Tile<T>>& panel) const;

 private:
  struct Split {
    Tile<T> factor;
    Tile<Float16> halves;
  };
  struct Splits {
    Splits(Side side_of, Factors factors);
    Tile<Float16> halves_of(Priority priority, const Tile<T>& factor);

    Side side;
    float scale;
    std::size_t kept;
    std::deque<Split> latest;
  };

  Splits left_;
  Splits right_;
};

}  // namespace tessera::detail

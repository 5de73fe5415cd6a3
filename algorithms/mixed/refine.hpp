#pragma once

#include <functional>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

struct Refinement {
  int iterations = 0;
  bool converged = false;
};

// A matrix with entries near 1, known by what it does to vectors. Both maps overwrite their second argument.
template <Scalar T>
struct PreconditionedMatrix {
  using Map = std::function<void(const TileView<T>&, const TileView<T>&)>;
  Map multiply;
  Map solve_roughly;
  double frobenius_norm = 0;
};

// The most arrays of B's shape that `refine` makes.
Index arrays_for_refinement(const Region& b);

// Solves A X = B to a backward error of double precision, or gives up. B has entries near 1, and X starts
// blank.
template <Scalar T>
Refinement refine(const PreconditionedMatrix<T>& a, const TileView<T>& b, const TileView<T>& x);

}  // namespace tessera::detail

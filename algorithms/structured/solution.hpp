#pragma once

#include "algorithms/structured/grading.hpp"
#include "algorithms/structured/refinement.hpp"
#include "tessera/structured.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// X = 2^rows · Y · 2^−shifts, which may be out of range.
template <Scalar T>
struct ScaledSolution {
  Exponents rows;
  TileView<T> y;
  Exponents shifts;
};

template <Scalar T>
struct StructuredSolution {
  StructuredSolve report;
  ScaledSolution<T> x;  // unspecified if the matrix is singular
};

// What an elimination leaves for solves.
template <Scalar T>
class StructuredSolver {
 public:
  [[nodiscard]] TileView<T> unrefined(const TileView<T>& b) const;
  // Sets `check`, from unrefined solutions. Waits.
  void judge(const TileView<T>& probes, const TileView<T>& solutions, double tolerance);

  Method method;
  BalancedDisplacement<T> a;
  Refiner<T> refine;
  Sensitivity check{};
};

inline Index probes_of_a_solve(Index n) { return n <= 2048 ? 4 : 2; }

template <Scalar T>
std::vector<double> rates_for_a_solve(const Balancings<T>& a);

// A⁻¹ B, by a structured method or the best of them. B is finite, and tiled as vectors. Waits.
template <Scalar T>
StructuredSolution<T> structured_solve(const Balancings<T>& a, const TileView<T>& b,
                                       const StructuredOptions& options);

// The same without an elimination.
template <Scalar T>
StructuredSolution<T> solve_again(StructuredSolver<T> solver, const TileView<T>& b,
                                  const StructuredOptions& options);

}  // namespace tessera::detail

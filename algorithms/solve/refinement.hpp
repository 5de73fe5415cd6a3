// Iterative refinement in working precision, and the error bounds that its last residual gives. The residual
// of each equation is measured against that equation's own terms, so no units enter.
#pragma once

#include <functional>
#include <vector>

#include "algorithms/blas/multiply.hpp"
#include "algorithms/norms/condition.hpp"

namespace tessera::detail {

// K Z = C, for a square K that is at hand, and factors that come near it.
template <Scalar T>
struct System {
  // Y = alpha K Z + Y, or alpha |K| |Z| + Y
  std::function<void(Form form, T alpha, const TileView<T>& z, const TileView<T>& y)> add_product;
  Operator<T> solve;
};

template <Scalar T>
struct Refined {
  TileView<T> z;
  TileView<T> residual;
  TileView<T> terms;          // |K| |Z|
  double backward_error = 0;  // the largest ratio of a residual to its terms; infinite after an overflow

  // Whether the residual is no more than its own rounding.
  [[nodiscard]] bool has_converged() const;
};

template <Scalar T>
Refined<T> refine_solution(const System<T>& system, const TileView<T>& c);

// Some consecutive rows of Z, and the powers of two that bring them to other units.
struct Unknowns {
  Index first;
  Index count;
  Exponents units{};     // the caller's
  Exponents balanced{};  // those in which a solution must have a digit
};

// Sets X, and returns the relative error that underflow adds to it. The shifts are those that C was given.
// Throws `overflow` if X is out of range, and `singular` if a column has no correct digit, where it counts as
// no smaller than its `least_size`, if there are any.
template <Scalar T>
double deliver_solution(const System<T>& system, const Refined<T>& refined, const Unknowns& unknowns,
                        const Exponents& shifts, const std::vector<double>& least_sizes,
                        const TileView<T>& x);

// On ‖x − exact‖∞ / ‖x‖∞, for all columns and in the caller's units.
template <Scalar T>
double error_bound(const System<T>& system, const Refined<T>& refined, const Unknowns& unknowns);

// Z = Z − F⁻¹ K Z: what is left of errors Z after a step of refinement.
template <Scalar T>
void reduce_errors(const System<T>& system, const TileView<T>& z);

// Whether refinement fails to remove random errors in these unknowns. It never removes a null vector, in any
// units. `like` lends its rows and their tiling. If `rcond` is below ε, it must gain two digits a step.
template <Scalar T>
bool keeps_errors(const System<T>& system, const TileView<T>& like, const Unknowns& unknowns, double rcond);

}  // namespace tessera::detail

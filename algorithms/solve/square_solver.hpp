// Solves and determinants of a square matrix that stays at hand. Its factors are tried on random right-hand
// sides, and made anew, in other units or by QR, until they hold up.
#pragma once

#include <optional>

#include "algorithms/norms/balance.hpp"
#include "algorithms/solve/factors.hpp"
#include "algorithms/solve/refinement.hpp"
#include "tessera/solve.hpp"

namespace tessera::detail {

// The first method to try. `symmetry` is for LDL.
struct DenseMethod {
  Method method;
  Symmetry symmetry = Symmetry::hermitian;
};

template <Scalar T>
class SquareSolver {
 public:
  // A is not empty.
  SquareSolver(TileView<T> a, DenseMethod first);

  [[nodiscard]] DenseLogDet<T> log_det() const;

  // B = A⁻¹ B, for any tiles of B. A failure leaves it as it was.
  DenseSolve solve(const TileView<T>& b);

 private:
  // Factors of the scaled matrix, and what is known of them.
  struct Attempt {
    Method method;
    DiagonalScaling scaling;
    Factors<T> factors;
    double norm;
    double backward_error = 0;  // of random solves; infinite if there are none
    DiagonalScaling natural{};  // the further scaling that those solves suggest
    double rcond = 0;
    bool singular = true;
  };

  struct Solution {
    Refined<T> refined;
    Exponents shifts;  // of the right-hand sides
  };

  [[nodiscard]] Attempt factorize(DenseMethod method, DiagonalScaling scaling) const;
  [[nodiscard]] System<T> system_of(const Attempt& attempt) const;
  [[nodiscard]] DiagonalScaling units_for(const DiagonalScaling& scaling, std::vector<double> sizes) const;
  void probe(Attempt& attempt) const;
  void judge(Attempt& attempt) const;
  void retry(Method method, DiagonalScaling scaling);
  [[nodiscard]] bool holds_up() const;
  [[nodiscard]] bool take_as_triangular();
  [[nodiscard]] Solution solve_with(const Attempt& attempt, const TileView<T>& b) const;

  TileView<T> a_;
  Attempt best_;
  Exponents balanced_units_;  // of the unknowns, in the first attempt
  bool is_triangular_ = false;
};

// For a matrix that leaves no room for a copy, and is overwritten. There is one attempt, and if its pivots
// grow it throws `out_of_memory`.
template <Scalar T>
DenseLogDet<T> log_det_in_place(const TileView<T>& a, DenseMethod method);

}  // namespace tessera::detail

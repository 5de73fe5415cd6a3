// What the factorizations of a square matrix have in common, so that solves and their checks are written
// once.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "algorithms/ldl/ldl.hpp"
#include "algorithms/norms/condition.hpp"
#include "algorithms/norms/product.hpp"
#include "algorithms/norms/scaling.hpp"
#include "algorithms/qr/qr.hpp"

namespace tessera::detail {

// Of F = L U, for any two factors.
template <Scalar T>
struct Factors {
  TileView<T> packed{};
  std::vector<T> diagonal{};  // of a triangular U; empty for LDL
  Product determinant{};
  std::optional<Index> zero_pivot{};  // counted from 1
  Operator<T> solve{};
  std::function<void(const TileView<T>& inverse)> invert{};
  // op(|L| |U|) times a vector. Rounding in the factorization and in a solve changes F by about ε |L| |U|.
  std::function<LogWeights(Op op, const LogWeights& vector)> times_magnitudes{};
  // Over ‖F‖₁, this is how much the pivots grew. It is 0 for factors that cannot grow.
  std::function<double()> size = [] { return 0.0; };
};

// These wait for the factorization.
template <Scalar T>
Factors<T> lu_factors(const TileView<T>& packed, const std::vector<Index>& pivots);

template <Scalar T>
Factors<T> cholesky_factors(const TileView<T>& l);

template <Scalar T>
Factors<T> ldl_factors(Symmetry symmetry, const TileView<T>& l,
                       const std::shared_ptr<const LdlPivots<T>>& pivots);

// These two have neither `invert` nor `times_magnitudes`.
template <Scalar T>
Factors<T> qr_factors(const Reflectors<T>& q);

template <Scalar T>
Factors<T> triangular_factors(const Triangular<TileView<T>>& a);

// The same factors, as those of the scaled matrix. `size` is left as it is.
template <Scalar T>
Factors<T> in_units(const DiagonalScaling& scaling, Factors<T> factors);

// These estimate ‖L U‖₁ and ‖L Lᴴ‖₁, for factors whose matrix is gone.
template <Scalar T>
double norm_from_lu(const TileView<T>& packed);
template <Scalar T>
double norm_from_cholesky(const TileView<T>& l);

}  // namespace tessera::detail

#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Overwrites columns X with op(M) X, for a square M that is known in no other way: an inverse, mostly.
template <Scalar T>
using Operator = std::function<void(Op op, const TileView<T>& x)>;

// Estimates ‖diag(left) M diag(right)‖₁ by Hager's method with Higham's safeguards, in at most nine products.
// Empty weights are ones, and a single one stands for all. `like` lends its rows and their tiling, and M is
// given vectors whose entries are about `unit` in size. The result is infinite if a product overflows.
template <Scalar T>
double estimate_norm(const TileView<T>& like, const std::vector<double>& left, const Operator<T>& apply,
                     const std::vector<double>& right, double unit = 1);

// Estimates 1 / (‖A‖₁ ‖A⁻¹‖₁), from the norm of A and its inverse. The result is 0 if a solve overflows.
template <Scalar T>
double estimate_rcond(const TileView<T>& like, double norm, const Operator<T>& solve);

template <Scalar T>
Operator<T> adjoint_of(Operator<T> apply) {
  return [apply = std::move(apply)](Op op, const TileView<T>& x) {
    apply(op == Op::none ? Op::adjoint : Op::none, x);
  };
}

}  // namespace tessera::detail

// Unitary reductions to real tridiagonal and bidiagonal form, in two stages: to a band, and on from there.
// The matrix is finite, and scaled so that its largest entry is near 1.
#pragma once

#include <optional>
#include <vector>

#include "algorithms/eigen/bulge_chasing.hpp"
#include "algorithms/qr/qr.hpp"

namespace tessera::detail {

// Q = Q₁ Q₂, one factor from each stage.
template <Scalar T>
class TwoStageReflectors {
 public:
  TwoStageReflectors() = default;
  TwoStageReflectors(Reflectors<T> first, ChaseReflectors<T> second)
      : first_(std::move(first)), second_(std::move(second)) {}

  // C = op(Q) C, where op is `none` or `adjoint`. C's rows are tiled like those of the reduced matrix.
  void apply(Op op, const TileView<T>& c) const;

 private:
  Reflectors<T> first_;        // acts on the last rows
  ChaseReflectors<T> second_;  // acts on the first rows
};

// A = Q T Qᴴ, where T has the diagonal d, and e beside it.
template <Scalar T>
struct Tridiagonalization {
  std::vector<Real<T>> d;
  std::vector<Real<T>> e;
  TwoStageReflectors<T> q;
};

// A = Q [B; 0] Pᴴ, where B has the diagonal d, and e above it.
template <Scalar T>
struct Bidiagonalization {
  std::vector<Real<T>> d;
  std::vector<Real<T>> e;
  TwoStageReflectors<T> q;
  TwoStageReflectors<T> p;
};

// Both overwrite a whole matrix, and wait for d and e. The band's width is at most `widest_band`, and by
// default what suits the device.

// Reads the lower triangle.
template <Scalar T>
Tridiagonalization<T> tridiagonalize(const TileView<T>& a, Keep keep, std::optional<Index> width = {});

// A is not wider than tall.
template <Scalar T>
Bidiagonalization<T> bidiagonalize(const TileView<T>& a, Keep keep, std::optional<Index> width = {});

}  // namespace tessera::detail

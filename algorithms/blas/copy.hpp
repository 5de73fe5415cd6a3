// Entry-by-entry operations on views. Those with two operands take any two tilings, so they also
// redistribute, retile and transpose.
#pragma once

#include "codelets/blas/gemm.hpp"
#include "codelets/movement/packed.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// B = alpha A + beta B, in a band.
template <Scalar T>
void add(Factor<T> alpha, const TileView<T>& a, Factor<T> beta, const TileView<T>& b,
         Band band = Band::all());

template <Scalar T>
void assign(Factor<T> value, const TileView<T>& a, Band band = Band::all());

// Overwrites the upper triangle with the mirror image of the lower.
template <Scalar T>
void mirror_lower(const TileView<T>& a, Symmetry symmetry);

template <Scalar T>
void copy(const TileView<T>& source, const TileView<T>& target, Band band = Band::all()) {
  add(1, source, 0, target, band);
}

// From a tile of a view's size into the view's band. Only the pieces travel.
template <Scalar T>
void scatter(Priority priority, const Tile<T>& whole, const TileView<T>& a, Band band = Band::all()) {
  a.for_each_tile(
      [&](const Tile<T>& target, Position at) {
        const Tile<T> piece = part(whole, at.row, at.col, target.rows, target.cols);
        geadd(priority, 1, packed_for(target.owner(), piece, priority), 0, target, band.from(at.row, at.col));
      },
      band);
}

// The reverse, into a new tile.
template <Scalar T>
Tile<T> gathered(Priority priority, const TileView<T>& a, Owner owner) {
  Tile<T> whole = scratch_tile<T>(a.graph(), owner, a.rows, a.cols);
  a.for_each_tile([&](const Tile<T>& piece, Position at) {
    geadd(priority, 1, packed_for(owner, piece, priority), 0,
          part(whole, at.row, at.col, piece.rows, piece.cols));
  });
  return whole;
}

// A = beta A, in a band.
template <Scalar T>
void scale(Factor<T> beta, const TileView<T>& a, Band band = Band::all()) {
  if (beta == T{0}) return assign(0, a, band);
  if (beta != T{1}) add(beta, a, 0, a, band);
}

template <Scalar T>
void set_to_identity(const TileView<T>& a) {
  assign(0, a);
  assign(1, a, Band::diagonal());
}

template <Scalar Target, Scalar T>
TileView<Target> blank_like(const TileView<T>& a) {
  return blank_matrix<Target>(a.graph(), a.rows, a.cols, a.tile());
}

// A new matrix, in tiles of this size or of the view's own.
template <Scalar T>
TileView<T> copy_of(const TileView<T>& a, Index tile = 0) {
  const TileView<T> result = blank_matrix<T>(a.graph(), a.rows, a.cols, tile > 0 ? tile : a.tile());
  copy(a, result);
  return result;
}

// The view itself if its tiles are whole ones of this size, and else a copy that has such tiles.
template <Scalar T>
TileView<T> retiled(const TileView<T>& a, Index tile) {
  if (a.tile() == tile && a.origin.row % tile == 0 && a.origin.col % tile == 0) return a;
  return copy_of(a, tile);
}

// Calls change(retiled(a, tile)), and leaves the result in `a`.
template <Scalar T, class Change>
void change_retiled(const TileView<T>& a, Index tile, const Change& change) {
  const TileView<T> conforming = retiled(a, tile);
  change(conforming);
  if (conforming.store != a.store) copy(conforming, a);
}

}  // namespace tessera::detail

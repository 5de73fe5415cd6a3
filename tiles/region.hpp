// What matrix views, tiles and blocks of memory share: a rectangle of something stored, seen plainly,
// transposed or conjugated. Algorithms are written for one orientation, and views supply the others.
#pragma once

#include <concepts>
#include <utility>

#include "tessera/types.hpp"

namespace tessera::detail {

struct Region {
  Position origin;  // in stored coordinates
  Index rows = 0;   // as seen
  Index cols = 0;
  bool transposed = false;
  bool conjugated = false;

  [[nodiscard]] bool is_empty() const { return rows == 0 || cols == 0; }
  [[nodiscard]] Position stored(Index i, Index j) const {
    return transposed ? Position{origin.row + j, origin.col + i} : Position{origin.row + i, origin.col + j};
  }
};

template <class W>
concept Rectangle = std::derived_from<W, Region>;

template <Rectangle W>
W part(W x, Index i, Index j, Index rows, Index cols) {
  x.origin = x.stored(i, j);
  x.rows = rows;
  x.cols = cols;
  return x;
}

// The leading square.
template <Rectangle W>
W square(const W& x) {
  const Index n = x.rows < x.cols ? x.rows : x.cols;
  return part(x, 0, 0, n, n);
}

template <Rectangle W>
W transpose(W x) {
  std::swap(x.rows, x.cols);
  x.transposed = !x.transposed;
  return x;
}

template <Rectangle W>
W conjugate(W x) {
  x.conjugated = !x.conjugated;
  return x;
}

template <Rectangle W>
W adjoint(W x) {
  return conjugate(transpose(std::move(x)));
}

inline Triangle opposite(Triangle triangle) {
  return triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
}

// One triangle of a square region.
template <Rectangle W>
struct Triangular {
  W matrix;
  Triangle triangle;
  Diagonal diagonal = Diagonal::stored;

  // The same triangle of something else, such as one of its diagonal tiles.
  template <Rectangle Other>
  [[nodiscard]] Triangular<Other> of(Other other) const {
    return {std::move(other), triangle, diagonal};
  }
};

template <Rectangle W>
Triangular<W> lower(const W& x) {
  return {square(x), Triangle::lower};
}

template <Rectangle W>
Triangular<W> unit_lower(const W& x) {
  return {square(x), Triangle::lower, Diagonal::unit};
}

template <Rectangle W>
Triangular<W> upper(const W& x) {
  return {square(x), Triangle::upper};
}

template <Rectangle W>
Triangular<W> transpose(const Triangular<W>& a) {
  return {transpose(a.matrix), opposite(a.triangle), a.diagonal};
}

template <Rectangle W>
Triangular<W> conjugate(const Triangular<W>& a) {
  return a.of(conjugate(a.matrix));
}

template <Rectangle W>
Triangular<W> adjoint(const Triangular<W>& a) {
  return conjugate(transpose(a));
}

// For regions and their triangles.
template <class X>
X with_op(Op op, const X& x) {
  if (op == Op::none) return x;
  return op == Op::transpose ? transpose(x) : adjoint(x);
}

// Sees the given triangle of a Hermitian or symmetric matrix as its lower one.
template <Rectangle W>
W as_lower(Triangle triangle, const W& x, Symmetry symmetry = Symmetry::hermitian) {
  if (triangle == Triangle::lower) return x;
  return symmetry == Symmetry::hermitian ? adjoint(x) : transpose(x);
}

}  // namespace tessera::detail

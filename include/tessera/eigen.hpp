// Eigenvalues and eigenvectors of Hermitian and real symmetric matrices. Only the named triangle is read, and
// the imaginary parts of the diagonal count as 0. A result beyond the precision's range throws `overflow`.
#pragma once

#include <vector>

#include "tessera/cluster.hpp"
#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

template <Scalar T>
struct Eigensystem {
  /// Ascending, on every rank.
  std::vector<Real<T>> values;

  /// Column j belongs to values[j]. Its first entry whose magnitude is at least 3/π of its largest is real
  /// and positive, so outside the clusters it is the same on every device, tile size and grid, up to
  /// rounding.
  Matrix<T> vectors;

  std::vector<Cluster> clusters;
};

/// A = V diag(w) Vᴴ, with Vᴴ V = I.
template <Scalar T>
[[nodiscard]] Eigensystem<T> eig(Matrix<T> a, Triangle triangle = Triangle::lower);

/// A V = B V diag(w), with Vᴴ B V = I. Throws `not_positive_definite` if B is not.
template <Scalar T>
[[nodiscard]] Eigensystem<T> eig(Matrix<T> a, Matrix<T> b, Triangle triangle = Triangle::lower);

/// The values alone, which take much less work and memory.
template <Scalar T>
[[nodiscard]] std::vector<Real<T>> eigenvalues(Matrix<T> a, Triangle triangle = Triangle::lower);

template <Scalar T>
[[nodiscard]] std::vector<Real<T>> eigenvalues(Matrix<T> a, Matrix<T> b, Triangle triangle = Triangle::lower);

}  // namespace tessera

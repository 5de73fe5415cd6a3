// Eigenvalues and eigenvectors of Hermitian and real symmetric matrices. With a triangle, only that is read,
// and the imaginary parts of the diagonal count as 0. Without, each matrix must be Hermitian as
// `find_asymmetry` judges it, or such a matrix's lower triangle, or the call throws `invalid_input`. A result
// beyond the precision's range throws `overflow`.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tessera/cholesky.hpp"
#include "tessera/cluster.hpp"
#include "tessera/matrix.hpp"
#include "tessera/selection.hpp"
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

/// A V = V diag(w), with Vᴴ V = I, for a part of the spectrum. Its vectors are orthogonal also inside a
/// cluster, and where the part cuts one. Fewer vectors take less time and memory.
template <Scalar T>
[[nodiscard]] Eigensystem<T> eig(Matrix<T> a, Selection which, std::optional<Triangle> triangle = {});

/// A V = B V diag(w), with Vᴴ B V = I. The small values are right however large a graded or nearly singular B
/// makes the others. Throws `not_positive_definite` if B is not, or is singular to working precision.
template <Scalar T>
[[nodiscard]] Eigensystem<T> eig(Matrix<T> a, Matrix<T> b, Selection which,
                                 std::optional<Triangle> triangle = {});

/// The same from a factorization of B, which can serve again.
template <Scalar T>
[[nodiscard]] Eigensystem<T> eig(Matrix<T> a, const Cholesky<T>& b, Selection which = Selection::all(),
                                 std::optional<Triangle> triangle = {});

/// The values alone, which take much less work and memory.
template <Scalar T>
[[nodiscard]] std::vector<Real<T>> eigenvalues(Matrix<T> a, Selection which,
                                               std::optional<Triangle> triangle = {});

template <Scalar T>
[[nodiscard]] std::vector<Real<T>> eigenvalues(Matrix<T> a, Matrix<T> b, Selection which,
                                               std::optional<Triangle> triangle = {});

template <Scalar T>
[[nodiscard]] std::vector<Real<T>> eigenvalues(Matrix<T> a, const Cholesky<T>& b,
                                               Selection which = Selection::all(),
                                               std::optional<Triangle> triangle = {});

/// These are for the whole spectrum.
template <Scalar T>
[[nodiscard]] Eigensystem<T> eig(Matrix<T> a, std::optional<Triangle> triangle = {}) {
  return eig(std::move(a), Selection::all(), triangle);
}

template <Scalar T>
[[nodiscard]] Eigensystem<T> eig(Matrix<T> a, Matrix<T> b, std::optional<Triangle> triangle = {}) {
  return eig(std::move(a), std::move(b), Selection::all(), triangle);
}

template <Scalar T>
[[nodiscard]] std::vector<Real<T>> eigenvalues(Matrix<T> a, std::optional<Triangle> triangle = {}) {
  return eigenvalues(std::move(a), Selection::all(), triangle);
}

template <Scalar T>
[[nodiscard]] std::vector<Real<T>> eigenvalues(Matrix<T> a, Matrix<T> b,
                                               std::optional<Triangle> triangle = {}) {
  return eigenvalues(std::move(a), std::move(b), Selection::all(), triangle);
}

}  // namespace tessera

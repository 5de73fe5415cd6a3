#pragma once

#include <cstdint>
#include <vector>

#include "tessera/cluster.hpp"
#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

/// How many columns U or V gets: none, one for each singular value, or as many as make it square.
enum class SingularVectors : std::uint8_t { none, thin, full };

/// A = U diag(values) Vᴴ for an m × n matrix. In each column of V, the first entry whose magnitude is at
/// least 3/π of the largest is real and positive. The same holds in U wherever no nonzero value ties it to V.
template <Scalar T>
struct Svd {
  /// All min(m, n) of them, or the largest, descending, and accurate to rounding errors in the largest.
  std::vector<Real<T>> values;

  /// With m and n rows, and the columns that were asked for.
  Matrix<T> u;
  Matrix<T> v;

  std::vector<Cluster> clusters;
};

/// Throws `overflow` if the largest value does not fit the precision.
template <Scalar T>
[[nodiscard]] Svd<T> svd(Matrix<T> a, SingularVectors left = SingularVectors::thin,
                         SingularVectors right = SingularVectors::thin);

/// The `rank` largest values and their vectors, which are thin or none: the best approximation of that rank.
template <Scalar T>
[[nodiscard]] Svd<T> truncated_svd(Matrix<T> a, Index rank, SingularVectors left = SingularVectors::thin,
                                   SingularVectors right = SingularVectors::thin);

/// The same as `svd` without vectors, which takes a fraction of the work.
template <Scalar T>
[[nodiscard]] std::vector<Real<T>> singular_values(Matrix<T> a);

}  // namespace tessera

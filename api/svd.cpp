#include "tessera/svd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/eigen/clusters.hpp"
#include "algorithms/eigen/normalize.hpp"
#include "algorithms/svd/svd.hpp"
#include "api/call.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::Band;
using detail::collective;
using detail::same;
using detail::TileView;
using detail::view;

namespace {

// Where the vectors of one side go, each of this length.
template <Scalar T>
Matrix<T> room_for_vectors(const Matrix<T>& a, Index length, Index rank, SingularVectors which) {
  const Index count = which == SingularVectors::full ? length : rank;
  return {a.context(), length, which == SingularVectors::none ? 0 : count, a.tile()};
}

// A itself, or its adjoint if it is wide.
template <Scalar T>
Matrix<T> upright(Matrix<T> a) {
  if (a.rows() >= a.cols()) return a;
  Matrix<T> tall(a.context(), a.cols(), a.rows(), a.tile());
  copy(adjoint(view(a)), view(tall));
  return tall;
}

// The phases come from V, and the longer vectors from the shorter, even where those were not asked for.
template <Scalar T>
void find_vectors(Matrix<T> a, Index rank, Svd<T>& result) {
  const bool wide = a.rows() < a.cols();
  const auto thin_if_none = [&](const Matrix<T>& asked) {
    return asked.cols() > 0 ? view(asked)
                            : view(room_for_vectors(a, asked.rows(), rank, SingularVectors::thin));
  };
  const TileView<T> u = wide ? thin_if_none(result.u) : view(result.u);
  const TileView<T> v = thin_if_none(result.v);
  result.values = singular_triplets(view(upright(std::move(a))), wide ? v : u, wide ? u : v);
  normalize_singular_phases(u, result.values, v);
}

template <Scalar T>
Svd<T> leading_triplets(Matrix<T> a, Index rank, SingularVectors left, SingularVectors right) {
  Svd<T> result{
      {}, room_for_vectors(a, a.rows(), rank, left), room_for_vectors(a, a.cols(), rank, right), {}};
  collective(result.u.context(), "svd", {same(a), left, right}, [&] {
    const int exponent = normalize(view(a), Band::all(), "the matrix");
    if (left == SingularVectors::none && right == SingularVectors::none) {
      result.values = singular_values_alone(view(upright(std::move(a))));
    } else {
      find_vectors(std::move(a), rank, result);
    }
    result.clusters = detail::clusters_in(0, rank, detail::find_clusters(result.values));
    result.values.resize(static_cast<std::size_t>(rank));
    for (Real<T>& value : result.values) value = std::ldexp(value, exponent);
    if (!result.values.empty() && std::isinf(result.values.front()))
      throw Error(ErrorKind::overflow, "the largest singular value is too large for this precision", 1);
  });
  return result;
}

}  // namespace

template <Scalar T>
Svd<T> svd(Matrix<T> a, SingularVectors left, SingularVectors right) {
  const Index rank = std::min(a.rows(), a.cols());
  return leading_triplets(std::move(a), rank, left, right);
}
TESSERA_INSTANTIATE(svd);

template <Scalar T>
Svd<T> truncated_svd(Matrix<T> a, Index rank, SingularVectors left, SingularVectors right) {
  detail::agree(a.context(), "truncated_svd", {same(a), rank, left, right});
  const Index most = std::min(a.rows(), a.cols());
  detail::require(rank >= 0 && rank <= most,
                  fmt::format("a {} x {} matrix has {} singular values, so the rank cannot be {}", a.rows(),
                              a.cols(), most, rank));
  detail::require(left != SingularVectors::full && right != SingularVectors::full,
                  "a truncated SVD has thin vectors or none, not full ones");
  return leading_triplets(std::move(a), rank, left, right);
}
TESSERA_INSTANTIATE(truncated_svd);

template <Scalar T>
std::vector<Real<T>> singular_values(Matrix<T> a) {
  return svd(std::move(a), SingularVectors::none, SingularVectors::none).values;
}
TESSERA_INSTANTIATE(singular_values);

}  // namespace tessera

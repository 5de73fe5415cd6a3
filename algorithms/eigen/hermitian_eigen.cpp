#include "algorithms/eigen/hermitian_eigen.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "algorithms/distributed/one_call.hpp"
#include "algorithms/eigen/bisection.hpp"
#include "algorithms/eigen/divide_and_conquer.hpp"
#include "algorithms/eigen/normalize.hpp"
#include "algorithms/eigen/real_vectors.hpp"
#include "algorithms/eigen/reduction.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/spectral/heev.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Brings the largest entry near 1, and returns the exponent that undoes this.
template <Scalar T>
int normalize_hermitian(const TileView<T>& a) {
  for (Index k = 0; k < a.tile_rows(); ++k) make_diagonal_real({}, a(k, k));
  return normalize(a, Band::lower());
}

// Works on a copy of A in one tile, so that our own method can take over if it fails. The values are in any
// order.
template <Scalar T>
std::optional<Eigenpairs<T>> solve_by_vendor(EigenOutput output, const TileView<T>& a) {
  const FullTuning& tuning = a.graph().tuning();
  const Index largest =
      output == EigenOutput::values ? tuning.vendor_eigenvalues_order : tuning.vendor_eigenvectors_order;
  const bool is_faster = a.graph().machine().on_gpu
                             ? a.rows <= largest && (a.tile_rows() == 1 || fits_single_call(a, a.rows))
                             : a.tile_rows() == 1;
  if (!is_faster) return std::nullopt;
  const TileView<T> whole = blank_matrix<T>(a.graph(), a.rows, a.rows, std::max(a.rows, a.tile()));
  copy(a, whole, Band::lower());
  HostFuture<Real<T>> future(a.graph(), a.rows);
  heev(output, whole(0, 0), future);
  std::vector<Real<T>> values = future.get();
  if (std::ranges::any_of(values, [](Real<T> value) { return std::isnan(value); })) return std::nullopt;
  return Eigenpairs<T>{std::move(values), 0, whole};
}

template <Scalar T>
std::vector<Real<T>> normalized_values(const TileView<T>& a) {
  if (std::optional<Eigenpairs<T>> found = solve_by_vendor(EigenOutput::values, a)) {
    std::ranges::sort(found->values);
    return std::move(found->values);
  }
  const Tridiagonalization<T> reduced = tridiagonalize(a, Keep::values);
  return tridiagonal_values(a.graph(), reduced.d, reduced.e, a.rows);
}

template <Scalar T>
Eigenpairs<T> normalized_vectors(const TileView<T>& a, const Choose<Real<T>>& choose) {
  if (std::optional<Eigenpairs<T>> found = solve_by_vendor(EigenOutput::vectors, a)) {
    permute_columns(ascending_order(found->values), found->vectors);
    std::ranges::sort(found->values);
    const IndexRange chosen = choose(found->values);
    return {std::move(found->values), chosen.first, retiled(columns_in(chosen, found->vectors), a.tile())};
  }
  const Tridiagonalization<T> reduced = tridiagonalize(a, Keep::reflectors);
  Eigenpairs<Real<T>> real = tridiagonal_vectors(a.graph(), a.tile(), reduced.d, reduced.e, choose);
  const TileView<T> vectors = in_precision<T>(std::move(real.vectors));
  reduced.q.apply(Op::none, vectors);
  return {std::move(real.values), real.first, vectors};
}

}  // namespace

template <Scalar T>
std::vector<Real<T>> hermitian_values(const TileView<T>& a) {
  if (a.is_empty()) return {};
  const int exponent = normalize_hermitian(a);
  return values_times_power(normalized_values(a), exponent);
}
TESSERA_INSTANTIATE(hermitian_values);

template <Scalar T>
Eigenpairs<T> hermitian_vectors(const TileView<T>& a, const Choose<Real<T>>& choose) {
  if (a.is_empty()) return {{}, 0, blank_like<T>(a)};
  const int exponent = normalize_hermitian(a);
  Eigenpairs<T> pairs = normalized_vectors(a, choose_scaled(choose, exponent));
  pairs.values = values_times_power(std::move(pairs.values), exponent);
  return pairs;
}
TESSERA_INSTANTIATE(hermitian_vectors);

}  // namespace tessera::detail

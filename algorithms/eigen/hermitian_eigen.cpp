#include "algorithms/eigen/hermitian_eigen.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/one_call.hpp"
#include "algorithms/distributed/permute.hpp"
#include "algorithms/eigen/normalize.hpp"
#include "algorithms/eigen/reduction.hpp"
#include "algorithms/eigen/tridiagonal_eigen.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/spectral/heev.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Calls solve() on A with its largest entry near 1, and scales the values back.
template <Scalar T, class Solve>
std::vector<Real<T>> solve_normalized(const TileView<T>& a, const Solve& solve) {
  if (a.is_empty()) return {};
  for (Index k = 0; k < a.tile_rows(); ++k) make_diagonal_real({}, a(k, k));
  const int exponent = normalize(a, Band::lower());
  std::vector<Real<T>> values = solve();
  for (Real<T>& value : values) value = std::ldexp(value, exponent);
  return values;
}

// Works on a copy of A in one tile, so that our own method can take over if it fails.
template <Scalar T>
std::optional<std::vector<Real<T>>> solve_by_vendor(EigenOutput output, const TileView<T>& a,
                                                    const TileView<T>& whole) {
  copy(a, whole, Band::lower());
  HostFuture<Real<T>> future(a.graph(), a.rows);
  heev(output, whole(0, 0), future);
  std::vector<Real<T>> values = future.get();
  if (std::ranges::any_of(values, [](Real<T> value) { return std::isnan(value); })) return std::nullopt;
  if (output == EigenOutput::vectors) permute_rows(ascending_order(values), transpose(whole));
  std::ranges::sort(values);
  return values;
}

}  // namespace

template <Scalar T>
std::vector<Real<T>> hermitian_values(const TileView<T>& a) {
  return solve_normalized(a, [&] {
    if (a.tile_rows() == 1) {
      const TileView<T> whole = blank_matrix<T>(a.graph(), a.rows, a.rows, a.rows);
      if (auto values = solve_by_vendor(EigenOutput::values, a, whole)) return *std::move(values);
    }
    const Tridiagonalization<T> reduced = tridiagonalize(a, Keep::values);
    return tridiagonal_values(a.graph(), reduced.d, reduced.e, a.rows);
  });
}
TESSERA_INSTANTIATE(hermitian_values);

template <Scalar T>
std::vector<Real<T>> hermitian_vectors(const TileView<T>& a, const TileView<T>& v) {
  return solve_normalized(a, [&] {
    if (a.tile_rows() == 1 || (a.rows <= 5400 && fits_single_call(a, a.rows))) {
      const TileView<T> whole = v.tile_rows() == 1 ? v : blank_matrix<T>(a.graph(), a.rows, a.rows, a.rows);
      if (auto values = solve_by_vendor(EigenOutput::vectors, a, whole)) {
        if (whole.store != v.store) copy(whole, v);
        return *std::move(values);
      }
    }
    const Tridiagonalization<T> reduced = tridiagonalize(a, Keep::reflectors);
    std::vector<Real<T>> values = tridiagonal_vectors(reduced.d, reduced.e, v);
    reduced.q.apply(Op::none, v);
    return values;
  });
}
TESSERA_INSTANTIATE(hermitian_vectors);

}  // namespace tessera::detail

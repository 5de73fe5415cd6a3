#include "algorithms/spectral/hermitian_eigen.hpp"

#include <cmath>

#include "algorithms/copy.hpp"
#include "algorithms/one_call.hpp"
#include "algorithms/spectral/normalize.hpp"
#include "algorithms/spectral/reduction.hpp"
#include "algorithms/spectral/tridiagonal_eigen.hpp"
#include "codelets/add.hpp"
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

template <Scalar T>
std::vector<Real<T>> solve_one_tile(EigenJob job, const TileView<T>& a) {
  Reply<Real<T>> values(a.graph(), a.rows);
  heev(job, a(0, 0), values);
  return values.take();
}

}  // namespace

template <Scalar T>
std::vector<Real<T>> hermitian_values(const TileView<T>& a) {
  return solve_normalized(a, [&] {
    if (a.tile_rows() == 1) return solve_one_tile(EigenJob::values, a);
    const Tridiagonalization<T> reduced = tridiagonalize(a, Keep::values);
    return tridiagonal_values(a.graph(), reduced.d, reduced.e, a.rows);
  });
}
TESSERA_INSTANTIATE(hermitian_values);

template <Scalar T>
std::vector<Real<T>> hermitian_vectors(const TileView<T>& a, const TileView<T>& v) {
  return solve_normalized(a, [&] {
    if (a.tile_rows() == 1) {
      copy(a, v, Band::lower());
      return solve_one_tile(EigenJob::vectors, v);
    }
    if (a.rows <= 5400 && may_join(a, a.rows)) {
      const TileView<T> whole = retiled(a, a.rows);
      std::vector<Real<T>> values = solve_one_tile(EigenJob::vectors, whole);
      copy(whole, v);
      return values;
    }
    const Tridiagonalization<T> reduced = tridiagonalize(a, Keep::reflectors);
    std::vector<Real<T>> values = tridiagonal_vectors(reduced.d, reduced.e, v);
    reduced.q.apply(Op::none, v);
    return values;
  });
}
TESSERA_INSTANTIATE(hermitian_vectors);

}  // namespace tessera::detail

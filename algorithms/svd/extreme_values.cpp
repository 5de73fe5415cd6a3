#include "algorithms/svd/extreme_values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/eigen/perturb.hpp"
#include "algorithms/norms/norms.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// ‖M‖₂, where apply(op, x) returns op(M) x and M has R's size. The host waits for each length, so it takes
// one only after `run` products, over which x must stay in range, and around the last.
template <Scalar T, class Apply>
ExtremeValue estimate_two_norm(const TileView<T>& r, int products, int run, const Apply& apply) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  TileView<T> x = random_matrix<T>(r.graph(), r.rows, 1, r.tile());
  double length = norm(Norm::frobenius, x);
  for (int step = 0; step < products;) {
    scale(static_cast<Real<T>>(1 / length), x);
    for (const int end = std::clamp(products - 1, step + 1, step + run); step < end; ++step)
      x = apply(step % 2 == 0 ? Op::none : Op::adjoint, x);
    length = norm(Norm::frobenius, x);
    if (!std::isnormal(length)) return {infinity, infinity};
  }
  // The lengths never fall, and their product is at least ‖M‖^products times the start's share of the
  // singular vector.
  const double least_share = 0.03 / std::sqrt(static_cast<double>(r.rows));
  return {length, length / std::pow(least_share, 1.0 / products)};
}

}  // namespace

template <Scalar T>
ExtremeValue largest_singular_value(const TileView<T>& r) {
  return estimate_two_norm(r, 16, 4, [&](Op op, const TileView<T>& x) {
    const TileView<T> product = blank_matrix<T>(r.graph(), r.rows, 1, r.tile());
    multiply(1, with_op(op, r), x, 0, product);
    return product;
  });
}
TESSERA_INSTANTIATE(largest_singular_value);

template <Scalar T>
ExtremeValue smallest_singular_value(const TileView<T>& r) {
  const ExtremeValue of_inverse = estimate_two_norm(r, 8, 1, [&](Op op, const TileView<T>& x) {
    solve_triangular(with_op(op, upper(r)), x);
    return x;
  });
  if (r.graph().assumes_typical_values()) {
    // A random matrix has a condition number of about n, and in a dry run a norm of about √n.
    const double typical = 1 / std::sqrt(static_cast<double>(r.rows));
    return {typical, typical / 2};
  }
  return {1 / of_inverse.estimate, 1 / of_inverse.bound};
}
TESSERA_INSTANTIATE(smallest_singular_value);

}  // namespace tessera::detail

#include "algorithms/svd/svd.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/eigen/bisection.hpp"
#include "algorithms/eigen/divide_and_conquer.hpp"
#include "algorithms/eigen/hermitian_eigen.hpp"
#include "algorithms/eigen/phases.hpp"
#include "algorithms/eigen/real_vectors.hpp"
#include "algorithms/eigen/reduction.hpp"
#include "algorithms/svd/polar.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// From eigenvalues −σ. Rounding can take a zero to either side.
template <std::floating_point R>
std::vector<R> negated_values(std::vector<R> values) {
  for (R& value : values) value = std::max(R{0}, -value);
  return values;
}

// With d and e in turn beside a zero diagonal, a tridiagonal matrix has the eigenvalues ±σ.
template <std::floating_point R>
std::vector<R> bidiagonal_values(Graph& graph, const std::vector<R>& d, const std::vector<R>& e) {
  std::vector<R> in_turn(d.size() + e.size());
  for (std::size_t i = 0; i < in_turn.size(); ++i) in_turn[i] = (i % 2 == 0 ? d : e)[i / 2];
  std::vector<R> values = tridiagonal_values(graph, std::vector<R>(2 * d.size()), in_turn, std::ssize(d));
  std::ranges::reverse(values);
  // Rounding can take a zero to either side.
  for (R& value : values) value = std::max(R{0}, value);
  return values;
}

// [0 Aᴴ; A 0] has the eigenvalues ±σ, and zeros.
template <Scalar T>
std::vector<Real<T>> values_by_embedding(const TileView<T>& a) {
  const Index order = a.rows + a.cols;
  const TileView<T> embedded = blank_matrix<T>(a.graph(), order, order, order);
  copy(a, part(embedded, a.cols, 0, a.rows, a.cols));
  std::vector<Real<T>> values = hermitian_values(embedded);
  values.resize(static_cast<std::size_t>(a.cols));
  return negated_values(std::move(values));
}

// R = W H and H = V Σ Vᴴ give U = W V. That is several times the arithmetic, but in few and large steps.
template <Scalar T>
std::vector<Real<T>> triplets_by_polar(const TileView<T>& r, const TileView<T>& u, const TileView<T>& v) {
  const TileView<T> w = blank_like<T>(r);
  const TileView<T> h = blank_like<T>(r);
  orthonormal_factor(r, std::numeric_limits<Real<T>>::epsilon(), w);
  hermitian_factor(r, w, h);
  // The eigenvalues of −H ascend as the singular values descend.
  scale(-1, h, Band::lower());
  const Eigenpairs<T> pairs =
      hermitian_vectors(h, [&](const auto& /*values*/) { return IndexRange{0, v.cols}; });
  copy(pairs.vectors, v);
  if (!u.is_empty()) multiply(1, w, v, 0, u);
  return negated_values(pairs.values);
}

template <Scalar T>
std::vector<Real<T>> triplets_by_bidiagonal(const TileView<T>& a, const TileView<T>& u,
                                            const TileView<T>& v) {
  const Bidiagonalization<T> b = bidiagonalize(a, Keep::reflectors);
  SingularTriplets<Real<T>> real = bidiagonal_vectors(a.graph(), a.tile(), b.d, b.e, v.cols);
  move_real_vectors(std::move(real.right), v);
  b.p.apply(Op::none, v);
  if (u.is_empty()) return real.values;
  move_real_vectors(std::move(real.left), part(u, 0, 0, v.rows, v.cols));
  b.q.apply(Op::none, u);
  return real.values;
}

// On a tall matrix, QR takes half the work of the reduction.
bool is_tall(const Region& a) { return a.rows >= 2 * a.cols; }

}  // namespace

template <Scalar T>
std::vector<Real<T>> singular_values_alone(const TileView<T>& a) {
  if (a.is_empty()) return {};
  // A GPU waits on latency at this size, and one vendor call has less of it than our two stages.
  if (a.rows + a.cols <= std::min(a.tile(), a.graph().tuning().embedded_svd_order))
    return values_by_embedding(a);
  const Bidiagonalization<T> b = bidiagonalize(is_tall(a) ? triangular_form(a).r : a, Keep::values);
  return bidiagonal_values(a.graph(), b.d, b.e);
}
TESSERA_INSTANTIATE(singular_values_alone);

template <Scalar T>
std::vector<Real<T>> singular_triplets(const TileView<T>& a, const TileView<T>& u, const TileView<T>& v) {
  const Index n = a.cols;
  if (u.cols > n) assign(1, part(u, n, n, u.rows - n, u.cols - n), Band::diagonal());
  if (n == 0) return {};
  const bool by_polar = n <= a.graph().tuning().polar_svd_order;
  if (!by_polar && !is_tall(a)) return triplets_by_bidiagonal(a, u, v);
  const auto [q, r] = triangular_form(a);
  const TileView<T> of_r = part(u, 0, 0, n, std::min(u.cols, v.cols));
  const std::vector<Real<T>> values =
      by_polar ? triplets_by_polar(r, of_r, v) : triplets_by_bidiagonal(r, of_r, v);
  if (!u.is_empty()) apply_q(Side::left, Op::none, q, u, Sums::in_runs);
  return values;
}
TESSERA_INSTANTIATE(singular_triplets);

template <Scalar T>
void normalize_singular_phases(const TileView<T>& u, const std::vector<Real<T>>& values,
                               const TileView<T>& v) {
  std::vector<T> factors = normalize_phases(v);
  if (u.is_empty()) return;
  // Where a value is no more than rounding, so is what ties its two vectors together.
  const double rounding =
      4 * std::sqrt(static_cast<double>(values.size())) * std::numeric_limits<Real<T>>::epsilon();
  const Index tied = std::min(
      v.cols, std::ranges::count_if(values, [&](double value) { return value > rounding * values[0]; }));
  factors.resize(static_cast<std::size_t>(tied));
  scale_columns(factors, part(u, 0, 0, u.rows, tied));
  if (tied < u.cols) normalize_phases(part(u, 0, tied, u.rows, u.cols - tied));
}
TESSERA_INSTANTIATE(normalize_singular_phases);

}  // namespace tessera::detail

#include "algorithms/structured/methods.hpp"

#include <fmt/core.h>

#include <complex>
#include <random>

#include "algorithms/structured/block_product.hpp"
#include "algorithms/structured/block_schur.hpp"
#include "algorithms/structured/pivot_sum.hpp"
#include "algorithms/structured/pivoted.hpp"
#include "algorithms/structured/product.hpp"
#include "algorithms/structured/schur.hpp"
#include "algorithms/structured/whole_columns.hpp"
#include "codelets/structured/cauchy_kernels.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
Elimination<T> eliminate_unpivoted(Method method, Graph& graph, const Displacement<T>& t, Wanted wanted) {
  if (method == Method::schur && has_large_blocks(t)) return eliminate_by_blocks(graph, t, wanted);
  SchurResult<T> factors = factor_schur(graph, t, form_of(method), wanted);
  Elimination<T> result = sum_pivots<T>(factors.pivots, t.stride);
  if (!factors.inverse) return result;
  const auto inverse = std::make_shared<const Displacement<T>>(*std::move(factors.inverse));
  result.inverse = fast_product(graph, inverse);
  result.inverse_generators = [inverse] { return inverse; };
  return result;
}

// T is Hermitian if G Bᵀ is, and then uᴴ G Bᵀ u is real for every u.
template <Scalar T>
bool is_hermitian(const Displacement<T>& t) {
  using Value = std::complex<double>;
  if (t.structure == Structure::sylvester) return false;
  std::minstd_rand bits;  // NOLINT(cert-*): every rank must draw the same
  std::uniform_real_distribution uniform(-1.0, 1.0);
  std::vector<Value> u(static_cast<std::size_t>(t.n));
  for (Value& entry : u) entry = {uniform(bits), uniform(bits)};
  Value form = 0;
  double size = 0;
  for (Index j = 0; j < t.rank; ++j) {
    Value left = 0;
    Value right = 0;
    for (std::size_t i = 0; i < u.size(); ++i) {
      left += std::conj(u[i]) * Value(t.g(j)[i]);
      right += u[i] * Value(t.b(j)[i]);
    }
    form += left * right;
    size += std::abs(left * right);
  }
  return std::abs(form.imag()) <=
         (100 * machine_epsilon<T> + static_cast<double>(t.n) * machine_epsilon<double>)*size;
}

}  // namespace

template <Scalar T>
bool is_definite(const Displacement<T>& t, const Elimination<T>& elimination) {
  return elimination.one_sign && (t.hermitian || is_hermitian(t));
}
TESSERA_INSTANTIATE(is_definite);

template <Scalar T>
TileView<T> solved_by_riding(const Displacement<T>& t, const TileView<T>& b) {
  const TileView<T> x = blank_matrix<T>(b.graph(), b.rows, b.cols, b.tile());
  for (Index j = 0; j < b.cols; j += most_riding + 1) {
    const Index cols = std::min(most_riding + 1, b.cols - j);
    const Tile<T> appended = join_columns(part(b, 0, j, b.rows, cols));
    eliminate_pivoted<T>(b.graph(), t, Wanted::determinant, appended);
    distribute_columns(appended, part(x, 0, j, b.rows, cols));
  }
  return x;
}
TESSERA_INSTANTIATE(solved_by_riding);

template <Scalar T>
Elimination<T> eliminate_by(Method method, Graph& graph, const Displacement<T>& t) {
  if (method == Method::pivoted) return eliminate_pivoted<T>(graph, t, Wanted::determinant, std::nullopt);
  return eliminate_unpivoted(method, graph, t, Wanted::determinant);
}
TESSERA_INSTANTIATE(eliminate_by);

template <Scalar T>
std::pair<Elimination<T>, TileView<T>> eliminate_and_solve(Method method, const Displacement<T>& t,
                                                           Wanted wanted, const TileView<T>& b) {
  Graph& graph = b.graph();
  if (method != Method::pivoted) {
    const Elimination<T> elimination = eliminate_unpivoted(method, graph, t, Wanted::inverse_too);
    return {elimination, mapped(elimination.inverse, b)};
  }
  const Tile<T> appended = join_columns(b);
  const Elimination<T> elimination = eliminate_pivoted<T>(graph, t, wanted, appended);
  const TileView<T> x = blank_matrix<T>(graph, b.rows, b.cols, b.tile());
  distribute_columns(appended, x);
  return {elimination, x};
}
TESSERA_INSTANTIATE(eliminate_and_solve);

template <Scalar T>
bool expands_instead_of_pivoting(const Machine& machine, const Displacement<T>& t) {
  const bool is_faster = t.n / t.stride <= 512 || t.rank > cauchy::largest_rank;
  return has_large_blocks(t) && is_faster && dense_copies_fit<T>(machine, t.n);
}
TESSERA_INSTANTIATE(expands_instead_of_pivoting);

template <Scalar T>
std::vector<Method> methods_to_try(const Machine& machine, const Displacement<T>& t, Method chosen) {
  if (chosen != Method::automatic) return {chosen};
  if (expands_instead_of_pivoting(machine, t) || t.rank > cauchy::largest_rank) return {Method::schur};
  const Index break_even = t.rank * machine.tuning.fft_break_even;
  if (t.n >= break_even && !has_large_blocks(t)) return {Method::fft, Method::schur, Method::pivoted};
  return {Method::schur, Method::pivoted};
}
TESSERA_INSTANTIATE(methods_to_try);

template <Scalar T>
void require_workspace(const Graph& graph, const Displacement<T>& t, bool transforms) {
  const double otherwise = transforms ? 16 : 4;
  const double by_blocks = (transforms ? 5.0 : 2.5) / graph.machine().grid_size();
  const double copies = multiplies_by_blocks(t) ? by_blocks : otherwise;
  require_memory(graph, copies * static_cast<double>(t.generators.size()) * sizeof(T),
                 fmt::format("eliminating a structured matrix of order {}", t.n));
}
TESSERA_INSTANTIATE(require_workspace);

}  // namespace tessera::detail

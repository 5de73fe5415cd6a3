#include "algorithms/structured/methods.hpp"

#include <fmt/core.h>

#include <complex>
#include <random>

#include "algorithms/blas/copy.hpp"
#include "algorithms/structured/block_product.hpp"
#include "algorithms/structured/block_schur.hpp"
#include "algorithms/structured/pivoted.hpp"
#include "algorithms/structured/schur.hpp"
#include "codelets/structured/cauchy_kernels.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
Elimination<T> eliminate_unpivoted(Method method, const Displacement<T>& t, Wanted wanted) {
  if (method == Method::schur && has_large_blocks(t)) return eliminate_by_blocks(t, wanted);
  return eliminate_by_steps(t, form_of(method), wanted);
}

// T is Hermitian if G Bᵀ is, and then uᴴ G Bᵀ u is real for every u.
template <Scalar T>
bool is_hermitian(const Displacement<T>& t) {
  using Value = std::complex<double>;
  if (t.structure == Structure::sylvester) return false;
  std::minstd_rand bits(static_cast<std::minstd_rand::result_type>(t.held().first + 1));
  std::uniform_real_distribution uniform(-1.0, 1.0);
  std::vector<Value> u(t.g(0).size());
  for (Value& entry : u) entry = {uniform(bits), uniform(bits)};
  std::vector<Value> sides(static_cast<std::size_t>(2 * t.rank));
  for (Index j = 0; Value & side : sides) {
    for (std::size_t i = 0; i < u.size(); ++i)
      side += (j < t.rank ? std::conj(u[i]) : u[i]) * Value(t.g(j)[i]);
    ++j;
  }
  t.scattering().reduce(Reduction::sum, std::span(reinterpret_cast<double*>(sides.data()), 2 * sides.size()));
  Value form = 0;
  double size = 0;
  for (Index j = 0; j < t.rank; ++j) {
    const Value term = sides.begin()[j] * sides.begin()[t.rank + j];
    form += term;
    size += std::abs(term);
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
  const TileView<T> x = copy_of(b);
  for (Index j = 0; j < b.cols; j += most_riding + 1) {
    const Index cols = std::min(most_riding + 1, b.cols - j);
    eliminate_pivoted(t, Wanted::determinant, row_tiles(columns_in(x, j, cols)));
  }
  return x;
}
TESSERA_INSTANTIATE(solved_by_riding);

template <Scalar T>
Elimination<T> eliminate_by(Method method, const Displacement<T>& t) {
  if (method == Method::pivoted) return eliminate_pivoted<T>(t, Wanted::determinant, {});
  return eliminate_unpivoted(method, t, Wanted::determinant);
}
TESSERA_INSTANTIATE(eliminate_by);

template <Scalar T>
std::pair<Elimination<T>, TileView<T>> eliminate_and_solve(Method method, const Displacement<T>& t,
                                                           Wanted wanted, const TileView<T>& b) {
  if (method != Method::pivoted) {
    const Elimination<T> elimination = eliminate_unpivoted(method, t, Wanted::inverse_too);
    return {elimination, mapped(elimination.inverse, b)};
  }
  const TileView<T> x = copy_of(b);
  return {eliminate_pivoted(t, wanted, row_tiles(x)), x};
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
  // Ranks share the work of `schur`, while that of `fft` is nearly all one chain.
  const Index break_even = t.rank * machine.tuning.fft_break_even * machine.memories();
  if (t.n >= break_even && !has_large_blocks(t)) return {Method::fft, Method::schur, Method::pivoted};
  return {Method::schur, Method::pivoted};
}
TESSERA_INSTANTIATE(methods_to_try);

template <Scalar T>
void require_workspace(const Displacement<T>& t, bool transforms) {
  const double otherwise = (transforms ? 16.0 : 4.0) / static_cast<double>(t.scattering().pieces());
  const double by_blocks = (transforms ? 5.0 : 2.5) / t.graph().machine().grid_size();
  const double copies = multiplies_by_blocks(t) ? by_blocks : otherwise;
  require_memory(t.graph(), copies * volume(t.n, 2 * t.rank, sizeof(T)),
                 fmt::format("eliminating a structured matrix of order {}", t.n));
}
TESSERA_INSTANTIATE(require_workspace);

}  // namespace tessera::detail

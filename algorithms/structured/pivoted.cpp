// Swapping rows would destroy T's structure, but not that of the Cauchy-like C = Φ T D⁻¹ Φ⁻¹, where Φ is the
// Fourier transform and D = diag(exp(−iπ j / n)).
#include "algorithms/structured/pivoted.hpp"

#include <fmt/core.h>

#include <array>

#include "algorithms/structured/cauchy_elimination.hpp"
#include "algorithms/structured/circular_displacement.hpp"
#include "codelets/structured/cauchy_kernels.hpp"
#include "codelets/structured/convolve.hpp"
#include "tessera/error.hpp"
#include "tiles/instantiate.hpp"
#include "tiles/tile_store.hpp"

namespace tessera::detail {
namespace {

// D⁻¹, and the 1 / n of Φ⁻¹.
FftMapping untwisting(Index n, Index interleaved = 1) {
  return {.n = n, .twist = -1, .scale = {1 / static_cast<double>(n), 0}, .interleaved = interleaved};
}

// The generators of C, with the transforms of any right-hand sides beside G.
template <Scalar T>
cauchy::Generators<Real<T>> to_cauchy(Graph& graph, CircularDisplacement<T> a, FftMapping entrance,
                                      const std::optional<Tile<T>>& appended) {
  const Index n = entrance.n;
  const Index extra = appended ? appended->cols : 0;
  const auto g_and_f = scratch_tile<Spectral<T>>(graph, {}, n, a.rank + extra);
  const auto b = scratch_tile<Spectral<T>>(graph, {}, n, a.rank);
  const SharedArray<T> generators(std::move(a.generators));
  add_host_spectra(generators.slice(0, n * a.rank), {.n = n}, Fourier::forward,
                   part(g_and_f, 0, 0, n, a.rank));
  add_host_spectra(generators.slice(n * a.rank, n * a.rank), untwisting(n), Fourier::backward, b);
  if (appended) add_spectra(*appended, entrance, Fourier::forward, part(g_and_f, 0, a.rank, n, extra));
  return cauchy::deal_generators(g_and_f, b);
}

// C⁻¹ has the entries (C⁻¹ G)ⱼ · (C⁻ᵀ B)ᵢ / (xᵢ − yⱼ), and the sum over i is an interpolation from x to y.
template <Scalar T>
LinearMap<T> inverse_from(const cauchy::Generators<Real<T>>& eliminated, FftMapping entrance,
                          FftMapping exit) {
  const Convolution<Real<T>> convolution{entrance,
                                         solved_columns(eliminated),
                                         {.n = exit.n, .twist = 1},
                                         {solved_rows(eliminated, 0, eliminated.rank)},
                                         exit};
  return [=](const Tile<T>& x, const Tile<T>& y) { convolve(convolution, x, y); };
}

// det T = (−i)ⁿ⁻¹ det C
template <Scalar T>
LogDet<T> of_original(LogDet<std::complex<double>> of_cauchy, Index n) {
  constexpr std::array<std::complex<double>, 4> powers{{{1, 0}, {0, -1}, {-1, 0}, {0, 1}}};
  const std::complex<double> sign = of_cauchy.sign * powers[static_cast<std::size_t>((n - 1) % 4)];
  if constexpr (is_complex<T>) {
    return {static_cast<T>(sign), of_cauchy.log_abs};
  } else {
    return {sign == 0.0 ? T{0} : static_cast<T>(std::copysign(1.0, sign.real())), of_cauchy.log_abs};
  }
}

template <Scalar T>
void require_room_for_pivoting(const Graph& graph, const Displacement<T>& a) {
  const Index rank = a.structure == Structure::general ? a.rank + 2 : a.rank;
  if (a.n > cauchy::Nodes::largest_order || rank > cauchy::largest_rank) {
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("pivoting takes an order up to {} and a displacement rank up to {}, not {} and {}",
                    cauchy::Nodes::largest_order, cauchy::largest_rank, a.n, rank));
  }
  // Both generators: transformed, distributed, saved and solved. Then the cotangents.
  const auto columns = static_cast<double>(8 * rank + 7);
  require_memory(graph, columns * static_cast<double>(a.n) * sizeof(Spectral<T>), "pivoting");
}

}  // namespace

template <Scalar T>
Elimination<T> eliminate_pivoted(Graph& graph, const Displacement<T>& a, Wanted wanted,
                                 const std::optional<Tile<T>>& appended) {
  require_room_for_pivoting(graph, a);
  CircularDisplacement<T> circular = circular_displacement(graph, a);
  const FftMapping entrance{.n = a.n, .interleaved = circular.interleaved};
  const FftMapping exit = untwisting(a.n, circular.interleaved);
  cauchy::Generators<Real<T>> c = to_cauchy(graph, std::move(circular), entrance, appended);

  cauchy::Kept kept = appended ? cauchy::Kept::rows : cauchy::Kept::nothing;
  if (wanted == Wanted::inverse_too) kept = cauchy::Kept::rows_and_columns;
  const LogDet<T> determinant = of_original<T>(eliminate_cauchy(c, kept), a.n);
  if (determinant.sign == T{0}) return {determinant, {}};

  if (appended) from_spectra(solved_rows(c, c.rank, appended->cols), exit, *appended);
  return {determinant, wanted == Wanted::inverse_too ? inverse_from<T>(c, entrance, exit) : LinearMap<T>{}};
}
TESSERA_INSTANTIATE(eliminate_pivoted);

}  // namespace tessera::detail

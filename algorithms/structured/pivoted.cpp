// Swapping rows would destroy T's structure, but not that of the Cauchy-like C = Φ T D⁻¹ Φ⁻¹, where Φ is the
// Fourier transform and D = diag(exp(−iπ j / n)).
#include "algorithms/structured/pivoted.hpp"
#include "algorithms/structured/transform.hpp"

#include <fmt/core.h>

#include <array>

#include "algorithms/structured/cauchy_elimination.hpp"
#include "algorithms/structured/circular_displacement.hpp"
#include "codelets/structured/cauchy_kernels.hpp"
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
cauchy::Generators<Real<T>> to_cauchy(const Displacement<T>& a, const FftMapping& entrance, ArrayShape shape,
                                      const RowTiles<T>& appended) {
  const Scattered<T> circular = circular_generators(a);
  const Index rank = circular.cols() / 2;
  std::vector<Arrays<Real<T>>> g_and_f{
      spectra_of(circular.tiles(0, rank), {.n = a.n}, Fourier::forward, shape)};
  if (!appended.empty()) g_and_f.push_back(spectra_of(appended, entrance, Fourier::forward, shape));
  return cauchy::deal_generators<Real<T>>(
      g_and_f, spectra_of(circular.tiles(rank, rank), untwisting(a.n), Fourier::backward, shape));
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
void require_room_for_pivoting(const Displacement<T>& a) {
  const Index rank = a.structure == Structure::general ? a.rank + 2 : a.rank;
  if (a.n > cauchy::Nodes::largest_order || rank > cauchy::largest_rank) {
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("pivoting takes an order up to {} and a displacement rank up to {}, not {} and {}",
                    cauchy::Nodes::largest_order, cauchy::largest_rank, a.n, rank));
  }
  // Both generators: transformed, dealt, saved and solved. In pieces, the transforms are padded. Every rank
  // has the cotangents and the pivots.
  const auto pieces = static_cast<double>(a.scattering().pieces());
  const double columns = static_cast<double>(pieces > 1 ? 16 * rank : 8 * rank) / pieces + 7;
  require_memory(a.graph(), columns * static_cast<double>(a.n) * sizeof(Spectral<T>), "pivoting");
}

}  // namespace

template <Scalar T>
Elimination<T> eliminate_pivoted(const Displacement<T>& a, Wanted wanted, const RowTiles<T>& appended) {
  require_room_for_pivoting(a);
  const ArrayShape shape{a.n, a.scattering().pieces()};
  const FftMapping entrance{.n = a.n, .interleaved = a.stride};
  const FftMapping exit = untwisting(a.n, a.stride);
  cauchy::Generators<Real<T>> c = to_cauchy(a, entrance, shape, appended);

  cauchy::Kept kept = appended.empty() ? cauchy::Kept::nothing : cauchy::Kept::rows;
  if (wanted == Wanted::inverse_too) kept = cauchy::Kept::rows_and_columns;
  const LogDet<T> determinant = of_original<T>(eliminate_cauchy(c, kept), a.n);
  if (determinant.sign == T{0}) return {determinant, {}};

  if (!appended.empty())
    from_spectra(solved_rows(c, c.rank, width_of(appended), shape.height()), exit, appended);
  if (wanted == Wanted::determinant) return {determinant, {}};
  // C⁻¹ has the entries (C⁻¹ G)ⱼ · (C⁻ᵀ B)ᵢ / (xᵢ − yⱼ), and the sum over i is an interpolation from x to y.
  const auto columns = solved_columns(c, shape.height());
  const auto rows = solved_rows(c, 0, c.rank, shape.height());
  return {determinant, Convolution<T>{shape, entrance, columns, {.n = a.n, .twist = 1}, rows, exit}};
}
TESSERA_INSTANTIATE(eliminate_pivoted);

}  // namespace tessera::detail

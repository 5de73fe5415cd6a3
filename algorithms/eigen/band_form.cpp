#include "algorithms/eigen/band_form.hpp"

#include <algorithm>
#include <map>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/reduction.hpp"
#include "algorithms/qr/panel.hpp"
#include "codelets/spectral/two_sided.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
TileView<T> from_entry(const TileView<T>& a, Index i, Index j) {
  return part(a, i, j, a.rows - i, a.cols - j);
}

// What lies on and below the `width`-th subdiagonal of a square matrix.
template <Scalar T>
TileView<T> below_band(const TileView<T>& a, Index width) {
  const Index order = std::max<Index>(a.rows - width, 0);
  return part(a, a.rows - order, 0, order, order);
}

// A panel ends with its column of tiles, so it may be narrower than the band.
template <Scalar T>
TileView<T> leading_panel(const TileView<T>& a, Index width) {
  return part(a, 0, 0, a.rows, std::min({width, a.rows, a.col_tiling().size(0)}));
}

// Factorizes the leading panel of A, and applies its reflectors to the other columns.
template <Scalar T>
BlockReflector<T> eliminate_panel(Index k, const TileView<T>& a, Index width) {
  const TileView<T> panel = leading_panel(a, width);
  BlockReflector<T> h = factor_panel(critical(k), panel);
  panel.release_remote_copies();
  if (panel.cols < a.cols) reflect(always(lookahead(k, k + 1)), Op::adjoint, h, from_entry(a, 0, panel.cols));
  return h;
}

// Tile i of A V. Each memory sums over its own tiles, so that no tile of A travels.
template <Scalar T>
Tile<T> hermitian_row_times(Priority priority, const TileView<T>& a, Index i, const TileList<T>& v) {
  struct Terms {
    TileList<T> left;
    TileList<T> right;
  };
  std::map<Index, Terms> by_memory;
  for (Index j = 0; j < a.tile_cols(); ++j) {
    const Tile<T> tile = j <= i ? a(i, j) : adjoint(a(j, i));
    Terms& terms = by_memory[a.graph().machine().memory_of(tile.owner())];
    terms.left.push_back(tile);
    terms.right.push_back(v[static_cast<std::size_t>(j)]);
  }
  TileList<T> sums;
  for (const auto& [memory, terms] : by_memory) {
    sums.push_back(scratch_tile<T>(a.graph(), terms.left[0].owner(), terms.left[0].rows, v[0].cols));
    sum_products(priority, terms.left, terms.right, sums.back());
  }
  reduce_to_first(priority, sums);
  return sums[0];
}

// A = Hᴴ A H = A − V Wᴴ − W Vᴴ, in the tiles on and below the diagonal.
template <Scalar T>
void reflect_both_sides(Index k, const BlockReflector<T>& h, const TileView<T>& a) {
  const Index width = h.t.cols;
  TileList<T> products;
  TileList<T> factors;
  for (Index i = 0; i < a.tile_rows(); ++i) {
    products.push_back(hermitian_row_times(critical(k), a, i, h.v));
    factors.push_back(scratch_tile<T>(a.graph(), h.t.owner(), products.back().rows, 3 * width));
  }
  form_update_factors(critical(k), h.v, h.t, products, factors);

  TileList<T> left;
  TileList<T> right;
  for (const Tile<T>& vwv : factors) {
    left.push_back(part(vwv, 0, 0, vwv.rows, 2 * width));
    right.push_back(adjoint(part(vwv, 0, width, vwv.rows, 2 * width)));
  }
  const auto due = [&](Index /*i*/, Index j) { return j == 0 ? critical(k) : lookahead(k, k + 1); };
  const TileProduct<T> product = general_product<T>(-1);
  TrailingUpdate<T>(due, left, a, {product.general, product.general}).apply(right);
}

}  // namespace

template <Scalar T>
Reflectors<T> reduce_hermitian_to_band(const TileView<T>& a, Index width) {
  // Diagonal tiles hold both triangles, which lets general products serve for all tiles.
  for (Index k = 0; k < a.tile_rows(); ++k) mirror_lower(a.tiles(k, k + 1, k, k + 1), Symmetry::hermitian);

  Reflectors<T> q{below_band(a, width), {}};
  for (Index k = 0, first = 0; first < q.packed.cols; ++k) {
    const Index next = first + width;
    const BlockReflector<T> h = eliminate_panel(k, part(a, next, first, a.rows - next, width), width);
    reflect_both_sides(k, h, from_entry(a, next, next));
    h.release_remote_copies();
    q.t.push_back(h.t);
    first += h.t.cols;
    a.graph().progress().elimination_milestone("reduce to a band", first, q.packed.cols);
  }
  return q;
}
TESSERA_INSTANTIATE(reduce_hermitian_to_band);

template <Scalar T>
std::pair<Reflectors<T>, Reflectors<T>> reduce_to_upper_band(const TileView<T>& a, Index width) {
  Reflectors<T> q{a, {}};
  Reflectors<T> p{below_band(adjoint(square(a)), width), {}};
  const auto eliminate = [&](Index k, const TileView<T>& rest, Reflectors<T>& reflectors) {
    const BlockReflector<T> h = eliminate_panel(k, rest, width);
    h.release_remote_copies();
    reflectors.t.push_back(h.t);
  };
  for (Index k = 0, first = 0; first < a.cols; ++k) {
    eliminate(2 * k, from_entry(a, first, first), q);
    if (first < p.packed.cols) eliminate(2 * k + 1, adjoint(from_entry(a, first, first + width)), p);
    first += q.t.back().cols;
    a.graph().progress().elimination_milestone("reduce to a band", first, a.cols);
  }
  return {std::move(q), std::move(p)};
}
TESSERA_INSTANTIATE(reduce_to_upper_band);

}  // namespace tessera::detail

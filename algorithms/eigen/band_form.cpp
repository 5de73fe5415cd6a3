#include "algorithms/eigen/band_form.hpp"

#include <algorithm>

#include "algorithms/blas/copy.hpp"
#include "algorithms/eigen/two_sided_update.hpp"
#include "algorithms/qr/panel.hpp"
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
  BlockReflector<T> h = factor_panel(critical(k), panel, PanelScale::one);
  panel.release_remote_copies();
  if (panel.cols < a.cols) reflect(always(lookahead(k, k + 1)), Op::adjoint, h, from_entry(a, 0, panel.cols));
  return h;
}

}  // namespace

template <Scalar T>
Reflectors<T> reduce_hermitian_to_band(const TileView<T>& a, Index width) {
  for (Index k = 0; k < a.tile_rows(); ++k) {
    mirror_lower(a.tiles(k, k + 1, k, k + 1), Symmetry::hermitian);
    assign(0, a.tiles(0, k, k, k + 1));  // which frees them
  }
  a.for_each_tile([&](const Tile<T>& tile, Position /*corner*/) { a.graph().materialize(*tile.data); },
                  Band::lower());
  a.graph().replicas().release_all();

  Reflectors<T> q{below_band(a, width), {}};
  for (Index k = 0, first = 0; first < q.packed.cols; ++k) {
    const Index next = first + width;
    const BlockReflector<T> h = eliminate_panel(k, part(a, next, first, a.rows - next, width), width);
    const TileView<T> rest = from_entry(a, next, next);
    rest.column(0).release_remote_copies();
    reflect_both_sides(k, h, rest);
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

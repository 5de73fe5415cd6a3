#include "algorithms/qr/qr.hpp"

#include <algorithm>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/slabs.hpp"
#include "algorithms/qr/panel.hpp"
#include "codelets/lapack/geqrt.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
TileView<T> panel_at(const TileView<T>& a, Index first, Index width) {
  return part(a, first, first, a.rows - first, width);
}

// Where each panel starts, and the last one ends. Wider ones would only add to the arithmetic.
template <Scalar T>
std::vector<Index> panel_starts(const TileView<T>& a) {
  const Index widest = a.graph().machine().on_gpu ? 1024 : 192;
  const Tiling columns = square(a).col_tiling();
  std::vector<Index> starts{0};
  for (Index j = 0; j < columns.count(); ++j) {
    const Index pieces = ceil_div(columns.size(j), widest);
    for (Index piece = 1; piece <= pieces; ++piece)
      starts.push_back(columns.start(j) + columns.size(j) * piece / pieces);
  }
  return starts;
}

// Calls change(H, its first row, priority) for each panel, in the order in which they act in op(Q) C.
template <Scalar T, class Change>
void for_each_reflector(Op op, const Reflectors<T>& q, const Change& change) {
  std::vector<Index> starts{0};
  for (const Tile<T>& t : q.t) starts.push_back(starts.back() + t.cols);
  const Index steps = std::ssize(q.t);
  for (Index step = 0; step < steps; ++step) {
    const auto k = static_cast<std::size_t>(op == Op::none ? steps - 1 - step : step);
    const BlockReflector<T> h =
        block_reflector({step}, panel_at(q.packed, starts[k], q.t[k].cols), q.t[k], Neighbours::constant);
    change(h, starts[k], Priority{step});
    h.release_remote_copies();
    q.packed.graph().progress().milestone("apply Q", step + 1, steps);
  }
}

}  // namespace

template <Scalar T>
Reflectors<T> factor_qr(const TileView<T>& a) {
  Reflectors<T> q{a, {}};
  const std::vector<Index> starts = panel_starts(a);
  const Index steps = std::ssize(starts) - 1;
  const auto start = [&](Index k) { return starts[static_cast<std::size_t>(k)]; };
  for_each_slab(a, Band::all(), [&](ColumnRange slab) {
    const Index left = a.corner(0, slab.first).col;
    const Index right = a.corner(0, slab.end).col;
    for (Index k = 0; k < steps && start(k) < right; ++k) {
      const TileView<T> panel = panel_at(a, start(k), start(k + 1) - start(k));
      const bool is_new = start(k) >= left;
      const BlockReflector<T> h =
          is_new ? factor_panel(critical(k), panel)
                 : block_reflector(lookahead(k, k), panel, q.t[static_cast<std::size_t>(k)],
                                   Neighbours::constant);
      const Index next = std::max(start(k + 1), left);
      const TileView<T> rest = part(a, start(k), next, panel.rows, right - next);
      for (Index j = 0; j < rest.tile_cols(); ++j)
        reflect(j == 0 && is_new ? critical(k) : lookahead(k, k + 1 + j), Op::adjoint, h, rest.column(j));
      h.release_remote_copies();
      panel.release_remote_copies();
      if (!is_new) continue;
      q.t.push_back(h.t);
      a.graph().progress().elimination_milestone("QR", k + 1, steps);
    }
  });
  return q;
}
TESSERA_INSTANTIATE(factor_qr);

template <Scalar T>
Reflectors<T> adopt_reflectors(const TileView<T>& packed, const std::vector<T>& tau) {
  Reflectors<T> q{packed, {}};
  const SharedArray<T> scalars(tau);
  const std::vector<Index> starts = panel_starts(packed);
  for (std::size_t k = 0; k + 1 < starts.size(); ++k) {
    const TileView<T> panel = panel_at(packed, starts[k], starts[k + 1] - starts[k]);
    q.t.push_back(scratch_tile<T>(packed.graph(), panel(0, 0).owner(), panel.cols, panel.cols));
    larft({}, panel.tile_list(), scalars.slice(starts[k], panel.cols), q.t.back());
    panel.release_remote_copies();
  }
  return q;
}
TESSERA_INSTANTIATE(adopt_reflectors);

template <Scalar T>
std::vector<T> load_tau(const Reflectors<T>& q) {
  HostFuture<T> future(q.packed.graph(), square(q.packed).rows);
  Index first = 0;
  for (const Tile<T>& t : q.t) {
    download_diagonal(t, future, first);
    first += t.cols;
  }
  return future.get();
}
TESSERA_INSTANTIATE(load_tau);

template <Scalar T>
void apply_q(Side side, Op op, const Reflectors<T>& q, const TileView<T>& c, Sums sums) {
  if (side == Side::right)
    return apply_q(Side::left, op == Op::none ? Op::adjoint : Op::none, q, adjoint(c), sums);
  for_each_reflector(op, q, [&](const BlockReflector<T>& h, Index first, Priority priority) {
    reflect(priority, op, h, part(c, first, 0, c.rows - first, c.cols), sums);
  });
}
TESSERA_INSTANTIATE(apply_q);

// Each reflector finds the columns before its own still zero in the rows that it changes.
template <Scalar T>
void form_q(const Reflectors<T>& q, const TileView<T>& c, Sums sums) {
  set_to_identity(c);
  for_each_reflector(Op::none, q, [&](const BlockReflector<T>& h, Index first, Priority priority) {
    if (first < c.cols) reflect(priority, Op::none, h, panel_at(c, first, c.cols - first), sums);
  });
}
TESSERA_INSTANTIATE(form_q);

}  // namespace tessera::detail

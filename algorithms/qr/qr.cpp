#include "algorithms/qr/qr.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/panel_driver.hpp"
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

template <Scalar T>
Index widest_panel_of(const TileView<T>& a) {
  const FullTuning& tuning = a.graph().tuning();
  if (tuning.qr_panel > 0) return tuning.qr_panel;
  const Index piece = a.row_tiling().period > 1 ? a.tile() / tuning.panels_in_a_tile : tuning.widest_qr_panel;
  return std::clamp(piece, tuning.widest_qr_panel / tuning.panels_in_a_tile, tuning.widest_qr_panel);
}

// Where each panel starts, and the last one ends.
template <Scalar T>
std::vector<Index> panel_starts(const TileView<T>& a) {
  const Index widest = widest_panel_of(a);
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
  std::optional<BlockReflector<T>> latest;
  const auto factor = [&](Index k, const TileView<T>& panel) {
    q.t.push_back(latest.emplace(factor_panel(critical(k), panel)).t);
  };
  const auto update = [&](const Step<T>& step) {
    const Index k = step.k;
    const BlockReflector<T> h =
        step.panel_is_new
            ? *std::exchange(latest, std::nullopt)
            : block_reflector({k}, step.panel, q.t[static_cast<std::size_t>(k)], Neighbours::constant);
    const auto due = [&](Index i, Index j) {
      return j == 0 && step.panel_is_new ? critical(k) : step.due(i, j);
    };
    reflect(due, Op::adjoint, h, step.trailing);
    h.release_remote_copies();
  };
  factor_by_panels<T>(a, {"QR", Band::all(), panel_starts(a), factor, update});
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
  download_diagonals(q.t, future);
  return future.get();
}
TESSERA_INSTANTIATE(load_tau);

template <Scalar T>
void apply_q(Side side, Op op, const Reflectors<T>& q, const TileView<T>& c, Sums sums) {
  if (side == Side::right)
    return apply_q(Side::left, op == Op::none ? Op::adjoint : Op::none, q, adjoint(c), sums);
  for_each_reflector(op, q, [&](const BlockReflector<T>& h, Index first, Priority priority) {
    reflect(always(priority), op, h, part(c, first, 0, c.rows - first, c.cols), sums);
  });
}
TESSERA_INSTANTIATE(apply_q);

// Each reflector finds the columns before its own still zero in the rows that it changes.
template <Scalar T>
void form_q(const Reflectors<T>& q, const TileView<T>& c, Sums sums) {
  set_to_identity(c);
  for_each_reflector(Op::none, q, [&](const BlockReflector<T>& h, Index first, Priority priority) {
    if (first < c.cols) reflect(always(priority), Op::none, h, panel_at(c, first, c.cols - first), sums);
  });
}
TESSERA_INSTANTIATE(form_q);

}  // namespace tessera::detail

#include "algorithms/eigen/reduction.hpp"

#include <utility>

#include "algorithms/eigen/back_transform.hpp"
#include "algorithms/eigen/band_form.hpp"
#include "codelets/spectral/chase.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// A wider band speeds up the first stage's products, and slows down the chase.
template <Scalar T>
Index default_band_width(const Graph& graph) {
  return std::min<Index>(graph.tuning().band, widest_band<T>);
}

// Products with Q run fastest if narrow panels are first joined into wide ones.
template <Scalar T>
TwoStageReflectors<T> both_stages(const Reflectors<T>& first, ChaseReflectors<T> second) {
  return {adopt_reflectors(first.packed, load_tau(first)), std::move(second)};
}

}  // namespace

template <Scalar T>
void TwoStageReflectors<T>::apply(Op op, const TileView<T>& c) const {
  if (c.is_empty()) return;
  const Index rows = first_.packed.rows;
  for (const bool is_chase : {op == Op::none, op != Op::none}) {
    // Each stage has tasks that could start at once, and would take a matrix of memory before the last stage
    // has given back its own. This waits for no other rank's.
    c.graph().executor().wait_for_all();
    is_chase ? apply_chase_reflectors(op, second_, c)
             : apply_q(Side::left, op, first_, part(c, c.rows - rows, 0, rows, c.cols), Sums::in_runs);
  }
}
TESSERA_INSTANTIATE_CLASS(TwoStageReflectors);

template <Scalar T>
Tridiagonalization<T> tridiagonalize(const TileView<T>& a, Keep keep, std::optional<Index> width) {
  const Index b = width.value_or(default_band_width<T>(a.graph()));
  const Reflectors<T> q = reduce_hermitian_to_band(a, b);
  Chased<T> chased = chase_bulges(Condensed::tridiagonal, a, b, keep);
  Tridiagonalization<T> result{std::move(chased.d), std::move(chased.e), {}};
  if (keep == Keep::reflectors) result.q = both_stages(q, std::move(chased.left));
  return result;
}
TESSERA_INSTANTIATE(tridiagonalize);

template <Scalar T>
Bidiagonalization<T> bidiagonalize(const TileView<T>& a, Keep keep, std::optional<Index> width) {
  const Index b = width.value_or(default_band_width<T>(a.graph()));
  const auto [q, p] = reduce_to_upper_band(a, b);
  // The chase takes a lower band, so its left and right are ours exchanged.
  Chased<T> chased = chase_bulges(Condensed::bidiagonal, adjoint(square(a)), b, keep);
  Bidiagonalization<T> result{std::move(chased.d), std::move(chased.e), {}, {}};
  if (keep == Keep::reflectors) {
    result.q = both_stages(q, std::move(chased.right));
    result.p = both_stages(p, std::move(chased.left));
  }
  return result;
}
TESSERA_INSTANTIATE(bidiagonalize);

}  // namespace tessera::detail

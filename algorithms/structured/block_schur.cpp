#include "algorithms/structured/block_schur.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "algorithms/structured/block_product.hpp"
#include "algorithms/structured/generator_tiles.hpp"
#include "algorithms/structured/product.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "codelets/structured/block_steps.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

using schur::BlockShape;

template <Scalar T>
class BlockSchur {
 public:
  BlockSchur(const Displacement<T>& t, BlockShape shape)
      : t_(&t), panel_{shape, 0, t.n}, pivots_(t.graph(), t.n / t.stride, {0, 1, {}}) {
    // Long panels spread the copying of a tile over many steps, and tall tiles waste little on their halos.
    const Machine& machine = t.graph().machine();
    const Index m = t.stride;
    const Index rows = std::clamp<Index>(t.n / 16, std::min<Index>(m, machine.tuning.block_schur_panel),
                                         machine.tuning.block_schur_panel);
    steps_ = whole_multiple(rows, m);
    constexpr Index most_entries = Index{1} << 26;
    const Index share =
        std::min(t.n / (machine.tuning.schur_tiles * machine.devices), most_entries / shape.cols());
    tile_ = whole_multiple(std::max(share, (machine.devices > 4 ? 2 : 4) * steps_), steps_);
    if (machine.tile > 0) {
      steps_ = std::min(steps_, whole_multiple(machine.tile, m));
      tile_ = whole_multiple(machine.tile, steps_);
    }
  }

  [[nodiscard]] GeneratorTiles<T> blank_tiles() const {
    const auto take = [shape = panel_.shape](Priority priority, const Steps<T>& steps,
                                             const RowsWithHalo<T>& before, const Tile<T>& after) {
      take_block_steps(priority, shape, steps, before, after);
    };
    return {t_->graph(), t_->n, panel_.shape.cols() / 2, tile_, {}, take};
  }

  [[nodiscard]] GeneratorTiles<T> load_generators() const {
    GeneratorTiles<T> tiles = blank_tiles();
    const Index m = t_->stride;
    tiles.load_columns(0, m, t_->generators, 0);
    if (!panel_.shape.definite) tiles.load_columns(panel_.shape.first_of_w(), m, t_->generators, 3 * m, true);
    return tiles;
  }

  // `around` gets the panel's rows, and what eliminates them.
  template <class Around>
  std::vector<BlockPivot> run(GeneratorTiles<T> generators, GeneratorTiles<T>* border, const Around& around) {
    sweep_panels<T>(generators, border, boundaries(t_->n, steps_, 0),
                    [&](Priority priority, const Tile<T>& rows, Index /*first*/) {
                      return EliminatedPanel<T>{around(
                          panel_, rows, [&] { return eliminate_blocks(priority, rows, panel_, pivots_); })};
                    });
    return pivots_.get();
  }

 private:
  const Displacement<T>* t_;
  BlockPanel<T> panel_;
  HostFuture<BlockPivot> pivots_;
  Index steps_ = 0;  // of a panel, in rows
  Index tile_ = 0;
};

template <Scalar T>
Elimination<T> sum_block_pivots(const std::vector<BlockPivot>& pivots, Index n) {
  long double log_abs = 0;
  std::complex<double> sign = 1;
  for (const BlockPivot& pivot : pivots) {
    log_abs += pivot.log_abs;
    sign *= pivot.sign / std::abs(pivot.sign);
  }
  Elimination<T> result;
  if constexpr (is_complex<T>) {
    result.determinant = {static_cast<T>(sign / std::abs(sign)), static_cast<double>(log_abs)};
  } else {
    result.determinant = {static_cast<T>(std::copysign(1.0, sign.real())), static_cast<double>(log_abs)};
  }
  // What a rebalancing rounds stays in all later pivots.
  const auto rebalancings = std::ranges::count(pivots, schur::BlockStep::rebalancing, &BlockPivot::kind);
  result.error = 4 * static_cast<double>(n) * std::numeric_limits<Real<T>>::epsilon() *
                 std::sqrt(static_cast<double>(rebalancings + 1));
  return result;
}

// T⁻¹ is L(G₁) L(W)ᴴ + L(G₂) L(V)ᴴ of the border's rows. For a definite matrix G₁ = −W and G₂ = V.
template <Scalar T>
Displacement<T> generators_of_inverse(const Scattered<T>& border, const BlockShape& shape) {
  const Index m = shape.m;
  Displacement<T> inverse{{.n = border.scattering().rows, .rank = 2 * m, .stride = m}, border};
  if (shape.definite) inverse.generators = {border.scattering(), 4 * m};
  for (Index j = 0; j < 2 * m; ++j) {
    std::ranges::transform(border.column(shape.first_of_w() + j), inverse.b(j).begin(), conjugate_of<T>);
    if (shape.definite)
      std::ranges::transform(border.column(j), inverse.g(j).begin(),
                             [&](T entry) { return j < m ? -entry : entry; });
  }
  return inverse;
}

template <Scalar T>
Elimination<T> eliminate_as(const Displacement<T>& t, BlockShape shape, Wanted wanted) {
  const Index m = shape.m;
  BlockSchur<T> schur(t, shape);
  std::optional<GeneratorTiles<T>> border;
  if (wanted == Wanted::inverse_too) {
    border = schur.blank_tiles();
    if (!shape.definite) border->set_diagonal(-1, 0, m);
    border->set_diagonal(1, shape.first_of_w(), m);
  }
  const auto just_eliminate = [](BlockPanel<T>& /*panel*/, const Tile<T>& /*rows*/, const auto& eliminate) {
    return eliminate();
  };
  Elimination<T> result = sum_block_pivots<T>(
      schur.run(schur.load_generators(), border ? &*border : nullptr, just_eliminate), t.n);
  result.one_sign = shape.definite;
  if (!border) return result;

  result.inverse_generators = [tiles = border->tiles(), scattering = t.scattering(), shape] {
    return generators_of_inverse<T>({scattering, tiles}, shape);
  };
  const auto columns = [&](Index first) { return columns_in(border->tiles(), first, m); };
  const Index w = shape.first_of_w();
  if (multiplies_by_blocks(t)) {
    result.inverse = sum_of_products<T>(
        m, {{columns(0), columns(w), shape.definite ? -1.0 : 1.0}, {columns(m), columns(w + m)}});
  } else {
    result.inverse = fast_product(result.inverse_generators());
  }
  return result;
}

}  // namespace

template <Scalar T>
Elimination<T> eliminate_by_blocks(const Displacement<T>& t, Wanted wanted) {
  try {
    if (t.hermitian) return eliminate_as(t, {t.stride, true}, wanted);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_positive_definite) throw;
  }
  return eliminate_as(t, {t.stride, false}, wanted);
}
TESSERA_INSTANTIATE(eliminate_by_blocks);

template <Scalar T>
void apply_lower_by_blocks(const Displacement<T>& t, LowerOp op, std::vector<T>& vectors) {
  const Index count = std::ssize(vectors) / t.n;
  const BlockShape shape{t.stride, true, count + count % 2};  // tiles have an even number of columns
  BlockSchur<T> schur(t, shape);
  GeneratorTiles<T> generators = schur.load_generators();
  Scattered<T> given(t.scattering(), count);
  for (Index j = 0; j < count; ++j)
    std::copy_n(vectors.begin() + j * t.n + t.held().first, t.held().count(), given.column(j).begin());
  if (op == LowerOp::solve) generators.load_columns(2 * t.stride, count, given, 0);
  HostFuture<T> results(t.graph(), t.n * count);
  schur.run(std::move(generators), nullptr,
            [&](BlockPanel<T>& panel, const Tile<T>& rows, const auto& eliminate) {
              const Index first = panel.first;
              const Tile<T> own = scratch_tile<T>(t.graph(), rows.owner(), rows.rows, shape.riders);
              given.load({first, 0}, part(own, 0, 0, rows.rows, count));
              panel.op = op;
              panel.vectors = {own};
              const Steps<T> steps = eliminate();
              for (Index j = 0; j < count; ++j)
                download_tile(part(own, 0, j, rows.rows, 1), results, first + j * t.n);
              return steps;
            });
  vectors = results.get();
}
TESSERA_INSTANTIATE(apply_lower_by_blocks);

}  // namespace tessera::detail

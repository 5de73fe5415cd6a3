#include "algorithms/structured/schur.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "algorithms/structured/border.hpp"
#include "algorithms/structured/generator_tiles.hpp"
#include "algorithms/structured/product.hpp"
#include "codelets/lapack/potrf.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "codelets/structured/lower_rider.hpp"
#include "codelets/structured/pivot_sum.hpp"
#include "codelets/structured/schur_kernels.hpp"
#include "tiles/instantiate.hpp"
#include "tiles/tile_store.hpp"

namespace tessera::detail {
namespace {

// All are multiples of the stride.
struct SchurBlocking {
  Index leaf;   // the steps that one task takes
  Index panel;  // the steps between updates of the tiles
  Index tile;   // no fewer rows than a panel has steps
};

// The largest unit · 2ᵏ that is not above `size`, or else the unit.
Index doubled_up_to(Index size, Index unit) {
  return unit *
         static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::max<Index>(size / unit, 1))));
}

// Long panels hide the cost of a task, and tall tiles that of their halos.
SchurBlocking blocking_for_records(const Machine& machine, Index n, Index stride) {
  const Index panel = whole_multiple(machine.tuning.schur_panel, run_length(stride));
  const Index tiles_a_device = machine.tuning.schur_tiles;
  return {panel, panel, whole_multiple(std::max(n / (tiles_a_device * machine.devices), 8 * panel), panel)};
}

// With leaves one short of a power of two, products just fit the fastest transforms. Longer leaves lose fewer
// digits, but take longer. A panel's polynomials take no more memory than a piece of the generators.
SchurBlocking blocking_for_polynomials(const Machine& machine, Index piece, Index stride, Index rank) {
  const Index leaf = whole_multiple(machine.tuning.polynomial_leaf, stride);
  const Index panel = doubled_up_to(piece / (2 * rank), leaf);
  return {leaf, panel, panel};
}

template <Scalar T>
SchurBlocking choose_blocking(const Machine& machine, const Displacement<T>& t, StepForm form) {
  SchurBlocking blocking = form == StepForm::records
                               ? blocking_for_records(machine, t.n, t.stride)
                               : blocking_for_polynomials(machine, t.scattering().height, t.stride, t.rank);
  if (machine.tile > 0) blocking.tile = whole_multiple(machine.tile, t.stride);
  blocking.panel = std::min(blocking.panel, blocking.tile);
  return blocking;
}

// Sees a leaf's records before they are used, and the rows that they came from.
template <Scalar T>
using LeafHook = std::function<void(Priority, const Steps<T>& records, const Tile<T>& rows, Index first)>;

// Eliminates the panels in turn, and sums their pivots.
template <Scalar T>
class SchurPanels {
 public:
  SchurPanels(const Displacement<T>& t, StepForm form, SchurBlocking blocking,
              const GeneratorTiles<T>& generators, LeafHook<T> on_leaf)
      : t_(&t),
        form_(form),
        blocking_(blocking),
        generators_(&generators),
        on_leaf_(std::move(on_leaf)),
        sum_(t.n) {}

  // The rows start at row `first` of the matrix.
  EliminatedPanel<T> operator()(Priority priority, const Tile<T>& rows, Index first) {
    const Index end = first + rows.rows;
    const Index next_end = std::min(end + rows.rows, t_->n);
    if (first == 0 || end == t_->n || !can_look_ahead(first, next_end)) {
      earlier_ = eliminate(priority, rows, first);
      return {earlier_};
    }
    const Tile<T> next = generators_->room_for(end, next_end);
    earlier_ = eliminate_looking_ahead(priority, rows, earlier_,
                                       generators_->former_rows(rows.owner(), first, next_end), next);
    sum_.add(earlier_);
    return {earlier_, next};
  }

  [[nodiscard]] PivotTotals totals() const { return sum_.totals(); }

 private:
  // Only a GPU gains by it. Beside a cut, panels are short and halos have gaps.
  [[nodiscard]] bool can_look_ahead(Index first, Index next_end) const {
    return t_->graph().machine().on_gpu && has_pipelines(t_->rank, t_->stride) &&
           form_ == StepForm::records && !on_leaf_ &&
           (t_->row_cut <= first - blocking_.panel || t_->row_cut >= next_end);
  }

  [[nodiscard]] Steps<T> eliminate(Priority priority, const Tile<T>& rows, Index first) {
    if (rows.rows > blocking_.leaf) return eliminate_by_halves(priority, rows, first);
    if (form_ == StepForm::polynomials && !on_leaf_) {
      const auto [records, polynomials] = eliminate_to_polynomials(priority, rows, t_->stride);
      sum_.add(records);
      return polynomials;
    }
    const Steps<T> records = eliminate_rows(priority, rows, t_->stride);
    if (on_leaf_) on_leaf_(priority, records, rows, first);
    sum_.add(records);
    return form_ == StepForm::records ? records : as_polynomials(priority, records);
  }

  [[nodiscard]] Steps<T> eliminate_by_halves(Priority priority, const Tile<T>& rows, Index first) {
    const Index half = doubled_up_to(rows.rows - 1, blocking_.leaf);
    const Steps<T> earlier = eliminate(priority, part(rows, 0, 0, half, rows.cols), first);
    const Tile<T> rest = scratch_tile<T>(rows.graph(), rows.owner(), rows.rows - half, rows.cols);
    take_steps(priority, earlier, {{rows}}, rest);
    return compose_steps(priority, earlier, eliminate(priority, rest, first + half));
  }

  const Displacement<T>* t_;
  StepForm form_;
  SchurBlocking blocking_;
  const GeneratorTiles<T>* generators_;
  LeafHook<T> on_leaf_;
  PivotSum<T> sum_;
  Steps<T> earlier_{};
};

template <Scalar T>
struct SchurResult {
  PivotTotals totals;
  RowTiles<T> border;
};

// The border has rows only if there are entries for it.
template <Scalar T>
SchurResult<T> eliminate_with_border(const Displacement<T>& t, StepForm form,
                                     const std::vector<Entry<T>>& border_entries,
                                     const LeafHook<T>& on_leaf = {}) {
  if (t.stride > longest_run) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("the method fft and schur_pivots take blocks of up to {0} x {0}, not {1} x {1}",
                            longest_run, t.stride));
  }
  Graph& graph = t.graph();
  const SchurBlocking blocking = choose_blocking(graph.machine(), t, form);
  GeneratorTiles<T> generators(graph, t.n, t.rank, blocking.tile, {t.row_cut, Side::left});
  GeneratorTiles<T> border(graph, t.n, t.rank, blocking.tile, {t.row_cut, Side::right});
  generators.load_columns(0, 2 * t.rank, t.generators, 0);
  for (const Entry<T>& entry : border_entries) border.set(entry);
  SchurPanels<T> panels(t, form, blocking, generators, on_leaf);
  sweep_panels<T>(generators, border_entries.empty() ? nullptr : &border,
                  boundaries(t.n, blocking.panel, t.row_cut), std::ref(panels), t.row_cut);
  return {panels.totals(), border.tiles()};
}

template <Scalar T>
Elimination<T> elimination_with(const PivotTotals& totals, Index n) {
  Elimination<T> result{{T{1}, totals.log.real()}, {}, totals.error, totals.drift, totals.negative % n == 0};
  result.log_of_last_pivot = totals.log_of_last;
  if constexpr (is_complex<T>) {
    result.determinant.sign = static_cast<T>(std::polar(1.0, totals.log.imag()));
  } else if (totals.negative % 2 == 1) {
    result.determinant.sign = -1;
  }
  return result;
}

}  // namespace

template <Scalar T>
Elimination<T> eliminate_by_steps(const Displacement<T>& t, StepForm form, Wanted wanted) {
  const Border<T> border = wanted == Wanted::inverse_too ? border_of(t) : Border<T>{};
  const SchurResult<T> found = eliminate_with_border(border.widened.value_or(t), form, border.entries);
  Elimination<T> result = elimination_with<T>(found.totals, t.n);
  if (wanted == Wanted::determinant) return result;

  const DisplacementShape shape{Structure::general, t.n, width_of(found.border) / 2, t.stride, 0, t.row_cut};
  result.inverse = product_of_generators(shape, found.border, t.scattering().pieces());
  result.inverse_generators = [shape, scattering = t.scattering(), tiles = found.border] {
    return Displacement<T>{shape, {scattering, tiles}};
  };
  return result;
}
TESSERA_INSTANTIATE(eliminate_by_steps);

template <Scalar T>
std::vector<T> pivots_of_steps(const Displacement<T>& t) {
  HostFuture<T> pivots(t.graph(), t.n);
  eliminate_with_border<T>(
      t, StepForm::records, {},
      [&](Priority /*priority*/, const Steps<T>& records, const Tile<T>& /*rows*/, Index first) {
        download_tile(part(records.tile, 0, 0, 1, records.count), pivots, first);
      });
  return pivots.get();
}
TESSERA_INSTANTIATE(pivots_of_steps);

template <Scalar T>
void apply_lower_by_steps(const Displacement<T>& t, StepForm form, LowerOp op, std::span<T> vector) {
  std::ranges::transform(vector, vector.begin(), conjugate_of<T>);
  Displacement<T> with_rider = with_rank(t, 3);
  if (op == LowerOp::solve)
    std::copy_n(vector.begin() + t.held().first, t.held().count(), with_rider.b(2).begin());
  const SharedArray<T> given(std::vector(vector.begin(), vector.end()));
  const Real<T> diagonal = std::real(t.generators.at({{0, 0}}).front());
  HostFuture<T> result(t.graph(), t.n);
  const auto carry = [&](Priority priority, const Steps<T>& records, const Tile<T>& rows, Index first) {
    carry_lower_rider(priority, op, records, rows, first, diagonal, given, result);
  };
  try {
    const Index negative = eliminate_with_border<T>(with_rider, form, {}, carry).totals.first_negative;
    if (negative > 0) throw not_positive_definite(negative);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::zero_pivot) throw;
    throw not_positive_definite(error.index().value_or(1));
  }
  std::ranges::transform(result.get(), vector.begin(), conjugate_of<T>);
}
TESSERA_INSTANTIATE(apply_lower_by_steps);

}  // namespace tessera::detail

#include "codelets/structured/schur_steps.hpp"

#include <array>
#include <cmath>

#include "codelets/movement/panel.hpp"
#include "codelets/structured/polynomials.hpp"
#include "codelets/structured/schur_kernels.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// One task takes many runs, because a dependent task costs as much as a few hundred steps.
template <class Worker, Scalar T>
void eliminate_in_runs(Worker& worker, Index stride, Input<T> live, Block<T> records) {
  std::array spare{scratch_block<T>(worker, live.rows, live.cols),
                   scratch_block<T>(worker, live.rows, live.cols)};
  while (live.rows > 0) {
    const Block<T> run = part(records, 0, records.cols - live.rows, records.rows, live.rows);
    const Index steps = eliminate_run<T>(worker, stride, live, run);
    const Block<T> rest = part(spare[0], 0, 0, live.rows - steps, live.cols);
    if (rest.rows > 0) apply_records<T>(worker, stride, part(run, 0, 0, run.rows, steps), live, rest);
    live = rest;
    std::swap(spare[0], spare[1]);
  }
}

template <class Worker, Scalar T>
Block<const T> join_pieces(Worker& worker, const std::vector<Block<const T>>& pieces, const Region& zeros) {
  if (pieces.size() == 1 && zeros.is_empty()) return pieces.front();
  const Block<T> joined = stack(worker, pieces);
  assign_block(worker, 0, part(joined, zeros.origin.row, zeros.origin.col, zeros.rows, zeros.cols));
  return joined;
}

template <Scalar T>
Steps<T> blank_polynomials(const Steps<T>& like, Index count) {
  return {StepForm::polynomials, count, like.rank, like.stride,
          scratch_tile<T>(like.tile.graph(), like.tile.owner(), count + 1, 2 * like.rank * like.rank)};
}

template <Scalar T>
Steps<T> blank_records(const Tile<T>& top, Index stride) {
  return {StepForm::records, top.rows, top.cols / 2, stride,
          scratch_tile<T>(top.graph(), top.owner(), top.cols, top.rows)};
}

// The steps turn row i of the identity into row i of Θ, and of Γ.
template <class Worker, Scalar T>
Block<const T> identities_like(Worker& worker, Block<T> polynomials, Index rank) {
  const Block<T> identities = scratch_block<T>(worker, polynomials.rows, polynomials.cols);
  assign_block(worker, 0, identities);
  for (T* first : {identities.base, identities.base + rank * rank * identities.ld})
    assign_block(worker, 1, Block<T>{{{}, 1, rank}, first, (rank + 1) * identities.ld});
  return identities;
}

// Of an elimination, and so many times its arithmetic on other rows.
template <Scalar T>
Work work_of_panel(const Steps<T>& records, double beside, double seconds_a_step) {
  const double own = volume(records.count, records.count, records.rank - 1);
  return multiply_adds<T>((1 + beside) * own, records.count).by({1, seconds_a_step});
}

// Of taking the steps on these rows. Polynomials take three transforms for each column.
template <Scalar T>
Work work_of(const Steps<T>& steps, const Tile<T>& rows) {
  if (steps.form == StepForm::records)
    return multiply_adds<T>(volume(rows.rows, steps.count, 2 * steps.rank - 2), steps.count)
        .by({0.22, 0.11e-6, 0.2});
  const Index length = rows.rows + steps.count;
  Work work = multiply_adds<T>(volume(length, rows.cols, 4) * std::log2(length), 1, 4 * length * rows.cols);
  work.bytes = 4 * work.scratch;
  return work.by({1, 0.18e-3});  // a dozen short kernels
}

}  // namespace

template <Scalar T>
Steps<T> eliminate_rows(Priority priority, const Tile<T>& top, Index stride) {
  const Steps<T> records = blank_records(top, stride);
  submit(
      {"schur panel", priority, {}, work_of_panel(records, 0, 0.11e-6)},
      [stride](auto& worker, auto rows, auto found) { eliminate_in_runs(worker, stride, rows, found); },
      read(top), write(records.tile));
  return records;
}
TESSERA_INSTANTIATE(eliminate_rows);

template <Scalar T>
std::pair<Steps<T>, Steps<T>> eliminate_to_polynomials(Priority priority, const Tile<T>& top, Index stride) {
  const Steps<T> records = blank_records(top, stride);
  const Steps<T> polynomials = blank_polynomials(records, records.count);
  const auto body = [stride]<class Worker>(Worker& worker, Input<T> rows, Block<T> found, Block<T> target) {
    const Input<T> identities = identities_like(worker, target, rows.cols / 2);
    if constexpr (std::same_as<Worker, gpu::Worker>) {
      if (eliminate_beside<T>(worker, stride, rows, found, identities, target)) return;
    }
    eliminate_in_runs(worker, stride, rows, found);
    apply_records<T>(worker, stride, found, identities, target);
  };
  submit(
      {"schur panel", priority, {}, work_of_panel(records, 2 * static_cast<double>(records.rank), 0.115e-6)},
      body, read(top), write(records.tile), write(polynomials.tile));
  return {records, polynomials};
}
TESSERA_INSTANTIATE(eliminate_to_polynomials);

template <Scalar T>
Steps<T> eliminate_looking_ahead(Priority priority, const Tile<T>& top, const Steps<T>& earlier,
                                 const TileList<T>& before, const Tile<T>& next) {
  const Steps<T> records = blank_records(top, earlier.stride);
  const auto body = [stride = earlier.stride]<class Worker>(Worker& worker, Block<T> found, Input<T> rows,
                                                            Input<T> earlier_records, const auto& pieces,
                                                            Block<T> target) {
    const Input<T> old_rows = join_pieces(worker, pieces, {});
    if constexpr (std::same_as<Worker, gpu::Worker>) {
      if (eliminate_ahead<T>(worker, stride, rows, found, earlier_records, old_rows, target)) return;
    }
    const Block<T> both = scratch_block<T>(worker, old_rows.rows, rows.cols);
    copy_block(worker, rows, part(both, 0, 0, rows.rows, rows.cols));
    apply_records<T>(worker, stride, earlier_records, old_rows,
                     part(both, rows.rows, 0, target.rows, rows.cols));
    eliminate_in_runs(worker, stride, rows, found);
    apply_records<T>(worker, stride, found, both, target);
  };
  submit({"schur panel", priority, {}, work_of_panel(records, 6, 0.14e-6)}, body, write(records.tile),
         read(top), read(earlier.tile), read(before), write(next));
  return records;
}
TESSERA_INSTANTIATE(eliminate_looking_ahead);

template <Scalar T>
void take_steps(Priority priority, const Steps<T>& steps, const RowsWithHalo<T>& before,
                const Tile<T>& after) {
  submit(
      {steps.form == StepForm::records ? "schur update" : "fft update", priority, {}, work_of(steps, after)},
      [form = steps.form, stride = steps.stride, rank = steps.rank, zeros = before.beyond_cut](
          auto& worker, auto step_block, const auto& pieces, auto target) {
        const Block<const T> rows = join_pieces(worker, pieces, zeros);
        if (form == StepForm::records) return apply_records<T>(worker, stride, step_block, rows, target);
        multiply_polynomials(worker, rank, rows, step_block, rows.rows - target.rows, target);
      },
      read(steps.tile), read(before.pieces), write(after));
}
TESSERA_INSTANTIATE(take_steps);

template <Scalar T>
Steps<T> as_polynomials(Priority priority, const Steps<T>& records) {
  const Steps<T> result = blank_polynomials(records, records.count);
  submit(
      {"schur polynomials",
       priority,
       {},
       multiply_adds<T>(volume(records.count, result.tile.rows, result.tile.cols), records.count)
           .by({0.22, 0.07e-6})},
      [stride = records.stride, rank = records.rank](auto& worker, auto record_block, auto target) {
        apply_records<T>(worker, stride, record_block, identities_like(worker, target, rank), target);
      },
      read(records.tile), write(result.tile));
  return result;
}
TESSERA_INSTANTIATE(as_polynomials);

template <Scalar T>
Steps<T> compose_steps(Priority priority, const Steps<T>& earlier, const Steps<T>& later) {
  const Steps<T> result = blank_polynomials(later, earlier.count + later.count);
  submit(
      {"fft compose", priority, {}, work_of(result, result.tile)},
      [rank = later.rank](auto& worker, auto left, auto right, auto product) {
        multiply_polynomials(worker, rank, left, right, 0, product);
      },
      read(earlier.tile), read(later.tile), write(result.tile));
  return result;
}
TESSERA_INSTANTIATE(compose_steps);

}  // namespace tessera::detail

#include "codelets/structured/block_steps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codelets/movement/panel.hpp"
#include "codelets/structured/block_pivoting.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

using schur::BlockRecord;
using schur::BlockRows;
using schur::BlockShape;
using schur::BlockStep;

// The steps' kinds follow their records, as numbers.
template <class Element>
Block<Element> kinds_in(const BlockShape& shape, Block<Element> records, Index steps) {
  return block_at(records.data() + steps * shape.record_cols() * shape.m, steps, 1);
}

template <Scalar T>
Work work_on_blocks(const BlockShape& shape, Index rows, Index count) {
  Work work = multiply_adds<T>(volume(rows, count, shape.cols()), count / shape.m, rows * shape.cols());
  work.bytes = work.scratch * (4 + 3 * count / shape.m);
  return work;
}

Error singular_pivot_block(Index last_row) {
  return {ErrorKind::zero_pivot,
          fmt::format(
              "elimination without pivoting broke down, because the leading block of order {} is singular; "
              "try the method auto",
              last_row),
          last_row};
}

}  // namespace

template <Scalar T>
Steps<T> eliminate_blocks(Priority priority, const Tile<T>& top, BlockPanel<T>& panel,
                          const HostFuture<BlockPivot>& pivots) {
  const BlockShape shape = panel.shape;
  const Index m = shape.m;
  const Index steps = top.rows / m;
  const Tile<T> records =
      scratch_tile<T>(top.graph(), top.owner(), m, steps * shape.record_cols() + (steps + m - 1) / m);
  const Tile<T> state = scratch_tile<T>(top.graph(), top.owner(), m, 4 * m);
  if (panel.first > 0) geadd(priority, 1, panel.state, 0, state);

  const auto body = [=, first = panel.first, n = panel.n, op = panel.op]<class Worker>(
                        Worker& worker, Block<T> record_block, Input<T> given, Block<T> state_block,
                        const auto& vectors, std::span<BlockPivot> found) {
    const Block<T> all = stack(worker, std::vector{given});
    const Block<T> room = scratch_block<T>(worker, all.rows, m);
    schur::BlockPivoting<Worker, T> pivoting(worker, shape, state_block);
    std::vector<T> kinds;
    for (Index step = 0; BlockPivot & pivot : found) {
      const BlockRows<T> rows(shape, all, step);
      const BlockRecord<T> record(shape, record_block, step);
      const Index end = first + (step + 1) * m;
      pivot = end == m ? pivoting.first_step(rows, record)
                       : pivoting.step(rows, record, shape.definite && end == n);
      if (!pivot.is_usable()) throw singular_pivot_block(end);
      for (const Block<T>& block : vectors)
        pivoting.carry(op, pivot.kind, rows, record, part(block, step * m, 0, m, block.cols));
      if (step + 1 < steps)
        schur::take_block_step<Worker, T>(worker, pivot.kind, {shape, record_block, step}, rows, room);
      kinds.emplace_back(static_cast<Real<T>>(pivot.kind));
      ++step;
    }
    copy_block(worker, block_at(worker.upload(std::span<const T>(kinds)), steps, 1),
               kinds_in(shape, record_block, steps));
  };
  // Each step is a factorization and some twenty short kernels.
  const double seconds_a_step = 0.25e-3 + static_cast<double>(m) * (shape.definite ? 1e-6 : 3e-6);
  submit({"block schur panel",
          priority,
          {},
          work_on_blocks<T>(shape, top.rows / 2 + 3 * m, top.rows).by({1, seconds_a_step, 0.1})},
         body, write(records), read(top), write_if(panel.first == 0, state), update(panel.vectors),
         pivots.slots(panel.first / m, steps));
  panel.state = state;
  panel.first += top.rows;
  return {StepForm::records, top.rows, shape.cols() / 2, m, records};
}
TESSERA_INSTANTIATE(eliminate_blocks);

template <Scalar T>
void take_block_steps(Priority priority, const BlockShape& shape, const Steps<T>& steps,
                      const RowsWithHalo<T>& before, const Tile<T>& after) {
  const auto body = [shape, count = steps.count]<class Worker>(Worker& worker, Input<T> records,
                                                               const auto& pieces, Block<T> target) {
    const Index m = shape.m;
    const Block<T> all = scratch_block<T>(worker, target.rows + count, target.cols);
    const Index missing = all.rows - stacked_rows(pieces);
    assign_block(worker, 0, part(all, 0, 0, missing, all.cols));
    stack_into(worker, pieces, part(all, missing, 0, all.rows - missing, all.cols));

    std::vector<T> kinds(static_cast<std::size_t>(count / m));
    worker.download(kinds_in(shape, records, count / m).data(), std::span(kinds));
    const bool rebalances = std::ranges::count(kinds, T{static_cast<Real<T>>(BlockStep::rebalancing)}) > 0;
    const Block<T> room = scratch_block<T>(worker, rebalances ? all.rows : 0, m);
    for (Index step = 0; const T kind : kinds) {
      schur::take_block_step<Worker, T>(worker, static_cast<BlockStep>(std::real(kind)),
                                        {shape, records, step}, {shape, all, step}, room);
      ++step;
    }

    const BlockRows<T> from(shape, all, count / m);
    const BlockRows<T> to(shape, target, 0);
    if (!shape.definite) {
      copy_block(worker, from.g1, to.g1);
      copy_block(worker, from.g2, to.g2);
    }
    copy_block(worker, from.w, to.w);
    copy_block(worker, from.v, to.v);
    copy_block(worker, from.riders, to.riders);
  };
  submit({"block schur update",
          priority,
          {},
          work_on_blocks<T>(shape, after.rows + steps.count / 2, steps.count).by({0.85, 30e-6})},
         body, read(steps.tile), read(before.pieces), write(after));
}
TESSERA_INSTANTIATE(take_block_steps);

}  // namespace tessera::detail

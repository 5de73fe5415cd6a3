#include "codelets/spectral/diamonds.hpp"

#include "codelets/blas/gemm.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace cpu {

template <Scalar T>
void write_diamonds(Worker& /*worker*/, const DiamondColumns<T>& columns) {
  for (Index step = 0; step < columns.group.steps(columns.group.first); ++step) {
    for (int j = 0; j < columns.group.count; ++j) columns(step, j, j);
  }
}

}  // namespace cpu

namespace {

// A sweep's step overlaps the next step of earlier sweeps, so in Q the later steps stand further left.
template <class Worker, Scalar T>
void multiply_by_diamonds(Worker& worker, Op op, Sweeps group, Input<T> diamonds, Block<T> c) {
  const Block<T> weights = scratch_block<T>(worker, group.count, c.cols);
  const Index steps = group.steps(group.first);
  for (Index turn = 0; turn < steps; ++turn) {
    const Index step = op == Op::none ? turn : steps - 1 - turn;
    const Index top = group.top(group.first, step) - 1;
    const Index height = std::min(diamonds.rows, c.rows - top);
    const Input<T> v = part(diamonds, 0, 2 * step * group.count, height, group.count);
    const Input<T> z = part(v, 0, group.count, height, group.count);
    const Block<T> rows = part(c, top, 0, height, c.cols);
    gemm(worker, 1, adjoint(op == Op::none ? v : z), rows, 0, weights);
    gemm(worker, -1, op == Op::none ? z : v, weights, 1, rows);
  }
}

}  // namespace

template <Scalar T>
Tile<T> form_diamonds(Priority priority, Sweeps group, const Tile<T>& record, Owner owner) {
  Tile<T> diamonds = scratch_tile<T>(record.graph(), owner, group.width + group.count,
                                     2 * group.count * group.steps(group.first));
  submit(
      {"form diamonds", priority},
      [=](auto& worker, Input<T> source, Block<T> target) {
        write_diamonds(worker, DiamondColumns<T>{group, reinterpret_cast<const Number<T>*>(source.data()),
                                                 source.ld, reinterpret_cast<Number<T>*>(target.data())});
      },
      read(record), write(diamonds));
  return diamonds;
}
TESSERA_INSTANTIATE(form_diamonds);

template <Scalar T>
void apply_diamonds(Priority priority, Op op, Sweeps group, const Tile<T>& diamonds, const Tile<T>& c) {
  submit(
      {"apply diamonds",
       priority,
       {},
       multiply_adds<T>(volume(diamonds.rows, diamonds.cols, c.cols)).by({0.5})},
      [=](auto& worker, auto factors, auto block) {
        multiply_by_diamonds(worker, op, group, factors, block);
      },
      read(diamonds), update(c));
}
TESSERA_INSTANTIATE(apply_diamonds);

}  // namespace tessera::detail

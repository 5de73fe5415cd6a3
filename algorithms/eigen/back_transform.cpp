// The reflectors pay no heed to the edges of tiles, but leave columns independent. So C is distributed in
// strips of whole columns, and the reflectors visit every rank, a record at a time.
#include "algorithms/eigen/back_transform.hpp"

#include <algorithm>

#include "codelets/movement/packed.hpp"
#include "codelets/spectral/diamonds.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Equally many for each device. A GPU fills the gaps of one strip's short products with another's, and a core
// keeps the rows that it works on in its cache.
Index strip_width(const Machine& machine, Index cols) {
  const Index widest = machine.tuning.back_transform_strip;
  return ceil_div(cols, ceil_div(cols, widest * machine.devices) * machine.devices);
}

template <Scalar T>
std::vector<Tile<T>> blank_strips(const TileView<T>& c) {
  constexpr Index alignment = 16;
  const Index ld = ceil_div(c.rows, alignment) * alignment;
  const Index width = strip_width(c.graph().machine(), c.cols);
  std::vector<Tile<T>> strips;
  for (Index first = 0; first < c.cols; first += width) {
    const Owner owner = c.graph().machine().owner_in_turn(std::ssize(strips));
    const Tile<T> padded = scratch_tile<T>(c.graph(), owner, ld, std::min(width, c.cols - first));
    strips.push_back(part(padded, 0, 0, c.rows, padded.cols));
  }
  return strips;
}

// Calls visit(piece of C, the same piece of a strip).
template <Scalar T, class Visit>
void for_each_piece(const TileView<T>& c, const std::vector<Tile<T>>& strips, const Visit& visit) {
  Index first = 0;
  for (const Tile<T>& strip : strips) {
    part(c, 0, first, c.rows, strip.cols).for_each_tile([&](const Tile<T>& piece, Position at) {
      visit(piece, part(strip, at.row, at.col, piece.rows, piece.cols));
    });
    first += strip.cols;
  }
}

template <Scalar T>
void copy_piece(const Tile<T>& source, const Tile<T>& target) {
  geadd({}, 1, packed_for(target.owner(), source, {}), 0, target);
}

// In the order in which the factors of a product act in op(product) C.
template <class Item>
std::vector<Item> in_acting_order(Op op, std::vector<Item> factors) {
  if (op == Op::none) std::ranges::reverse(factors);
  return factors;
}

template <Scalar T>
void apply_record(Op op, const ChaseRecord<T>& record, const std::vector<Tile<T>>& strips) {
  Graph& graph = record.reflectors.graph();
  const auto memories = static_cast<std::size_t>(graph.machine().memories());
  Index turn = 0;
  for (const Sweeps& group : in_acting_order(op, record.sweeps.split(sweeps_in_a_diamond(graph)))) {
    const Tile<T> columns =
        part(record.reflectors, 0, group.first - record.sweeps.first, group.rows(group.first), group.count);
    std::vector<Tile<T>> diamonds;
    for (std::size_t i = 0; i < strips.size(); ++i) {
      if (i < memories) diamonds.push_back(form_diamonds({turn}, group, columns, strips[i].owner()));
      apply_diamonds({turn}, op, group, diamonds[i % memories], strips[i]);
    }
    ++turn;
  }
}

}  // namespace

template <Scalar T>
void apply_chase_reflectors(Op op, const ChaseReflectors<T>& q, const TileView<T>& c) {
  if (q.empty()) return;
  const TileView<T> changed = part(c, 1, 0, q[0].sweeps.rows(0), c.cols);
  const std::vector<Tile<T>> strips = blank_strips(changed);
  for_each_piece(changed, strips, copy_piece<T>);
  Index done = 0;
  for (const ChaseRecord<T>& record : in_acting_order(op, q)) {
    apply_record(op, record, strips);
    c.graph().progress().milestone("apply the chase's reflectors", ++done, std::ssize(q));
    // Nothing else would keep all the records from piling up on every rank.
    c.graph().wait();
  }
  for_each_piece(changed, strips, [](const Tile<T>& piece, const Tile<T>& held) { copy_piece(held, piece); });
}
TESSERA_INSTANTIATE(apply_chase_reflectors);

}  // namespace tessera::detail

#include "codelets/movement/shuffle_rows.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
void shuffle(cpu::Worker& worker, const RowShuffle<T>& s) {
  auto* column = worker.scratch<Number<T>>(s.rows);
  for (Index j = 0; j < s.cols; ++j) {
    for (Index i = 0; i < s.rows; ++i) column[i] = s.row(s.from[i])[j];
    for (Index i = 0; i < s.rows; ++i) s.row(s.to[i])[j] = column[i];
  }
}

}  // namespace

template <Scalar T>
void shuffle_rows(Priority priority, const SharedArray<RowAddress>& from, const SharedArray<RowAddress>& to,
                  const std::vector<Tile<T>>& tiles) {
  using Rows = typename RowShuffle<T>::Rows;
  constexpr Index sector = 32;  // what a lone entry costs
  submit(
      {"shuffle rows", priority, {}, {.bytes = 2 * from.size() * tiles[0].cols * sector}},
      [=](auto& worker, const std::vector<Block<T>>& blocks) {
        std::vector<Rows> starts;
        starts.reserve(blocks.size());
        for (const Block<T>& block : blocks)
          starts.push_back({reinterpret_cast<Number<T>*>(block.data()), block.ld});
        shuffle(worker, RowShuffle<T>{worker.template upload<Rows>(starts), from.on(worker), to.on(worker),
                                      from.size(), blocks[0].cols});
      },
      update(tiles));
}
TESSERA_INSTANTIATE(shuffle_rows);

}  // namespace tessera::detail

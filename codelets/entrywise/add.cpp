#include "codelets/entrywise/add.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void geadd(Priority priority, Factor<T> alpha, const Tile<T>& a, Factor<T> beta, const Tile<T>& b,
           Band band) {
  if (b.is_blank()) beta = 0;
  if (a.is_blank() && beta == T{0}) return laset(priority, 0, b, band);
  if (a.is_blank() && beta == T{1}) return;
  submit(
      {"add", priority},
      [=](auto& worker, auto a_block, auto b_block) {
        add_block(worker, alpha, a_block, beta, b_block, band);
      },
      read(a), write_if(beta == T{0} && band.covers(b), b));
}
TESSERA_INSTANTIATE(geadd);

template <Scalar T>
void laset(Priority priority, Factor<T> value, const Tile<T>& a, Band band) {
  if (value == T{0} && (a.is_blank() || (a.is_whole() && band.covers(a))))
    return a.graph().replicas().discard(*a.data);
  submit(
      {"set", priority}, [=](auto& worker, auto block) { assign_block(worker, value, block, band); },
      write_if(band.covers(a), a));
}
TESSERA_INSTANTIATE(laset);

template <Scalar T>
void add_diagonal(const SharedArray<T>& values, const Tile<T>& a) {
  submit(
      {"add diagonal"},
      [=](auto& worker, Block<T> block) {
        add_block(worker, 1, block_at(values.on(worker), 1, values.size()), 1, diagonal_of(block));
      },
      update(a));
}
TESSERA_INSTANTIATE(add_diagonal);

template <Scalar T>
void make_diagonal_real(Priority priority, const Tile<T>& a) {
  if (!is_complex<T> || a.is_blank()) return;
  submit(
      {"real diagonal", priority},
      [](auto& worker, auto block) {
        const Block<T> diagonal = diagonal_of(block);
        for_each_entry(worker, diagonal, Band::all(), KeepRealPart<T>{diagonal});
      },
      update(a));
}
TESSERA_INSTANTIATE(make_diagonal_real);

}  // namespace tessera::detail

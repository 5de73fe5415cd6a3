#include "codelets/lapack/rotate_factor.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
void rotate_rows(cpu::Worker& /*worker*/, Change change, const T* given, T* made, Block<T> l, Block<T> v) {
  with_rotated_width(v.rows, [&]<int width> {
    using Each = Rotation<T, width>;
    auto* const rows = reinterpret_cast<Each::Row*>(v.data());
    for (Index j = 0; j < l.cols; ++j) {
      auto* const column = reinterpret_cast<Number<T>*>(l.data() + j * l.ld);
      if (made != nullptr) reinterpret_cast<Each*>(made)[j].make(change, column[j], rows[j]);
      const Each rotation = reinterpret_cast<const Each*>(made != nullptr ? made : given)[j];
      for (Index i = made != nullptr ? j + 1 : 0; i < l.rows; ++i) rotation.apply(change, column[i], rows[i]);
    }
  });
}

// A GPU's threads each take a row through all columns.
template <Scalar T>
Work rotation_work(const Tile<T>& l, const Tile<T>& v, double seconds_a_column) {
  return multiply_adds<T>(2 * volume(l.rows, l.cols, v.rows + 1), l.cols).by({0.1, seconds_a_column});
}

}  // namespace

template <Scalar T>
Tile<T> make_rotations(Priority priority, Change change, const Tile<T>& l, const Tile<T>& v) {
  constexpr Index beside_reflector = sizeof(Rotation<T, 1>) / sizeof(T) - 1;
  Tile<T> rotations = scratch_tile<T>(l.graph(), l.owner(), v.rows + beside_reflector, l.cols);
  submit(
      {"make rotations", priority, {}, rotation_work(l, v, 0.7e-6)},
      [=](auto& worker, Block<T> l_block, Block<T> v_block, Block<T> made) {
        rotate_rows<T>(worker, change, nullptr, made.data(), l_block, v_block);
      },
      update(l), update(v), write(rotations));
  return rotations;
}
TESSERA_INSTANTIATE(make_rotations);

template <Scalar T>
void apply_rotations(Priority priority, Change change, const Tile<T>& rotations, const Tile<T>& l,
                     const Tile<T>& v) {
  submit(
      {"apply rotations", priority, {}, rotation_work(l, v, 0.2e-6)},
      [=](auto& worker, Block<T> l_block, Block<T> v_block, Input<T> given) {
        rotate_rows<T>(worker, change, given.data(), nullptr, l_block, v_block);
      },
      update(l), update(v), read(rotations));
}
TESSERA_INSTANTIATE(apply_rotations);

}  // namespace tessera::detail

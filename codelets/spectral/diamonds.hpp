// Blocked reflectors of the chase. Those of one step in a group of consecutive sweeps each start a row below
// the last, so they form a diamond V. Their product is I − Z Vᴴ.
#pragma once

#include <array>

#include "codelets/spectral/chase.hpp"
#include "runtime/graph/priority.hpp"

namespace tessera::detail {

inline constexpr int most_sweeps_in_a_diamond = 128;

// [V Z] of each step in turn, side by side in a new tile. `record` holds the group's columns.
template <Scalar T>
Tile<T> form_diamonds(Priority priority, Sweeps group, const Tile<T>& record, Owner owner);

// C = op(Q) C, where Q is the product of the group's reflectors. C lacks row 0, which none of them changes.
template <Scalar T>
void apply_diamonds(Priority priority, Op op, Sweeps group, const Tile<T>& diamonds, const Tile<T>& c);

// Writes column j of one step's V and Z. That of Z is H₀ ⋯ Hⱼ₋₁ vⱼ tauⱼ, so all are independent.
template <Scalar T>
struct DiamondColumns {
  using Value = Number<T>;

  Sweeps group;
  const Value* record;
  Index record_ld;
  Value* diamonds;
  Value one = number(T{1});

  // Any `last` from j on gives the same. With a common one, the threads of a warp stay together.
  TESSERA_KERNEL void operator()(Index step, int j, int last) const {
    std::array<Value, std::size_t{widest_band<T> + most_sweeps_in_a_diamond}> storage{};
    Value* z = storage.data();
    for (int i = last; i >= 0; --i) reflect(reflector(step, i), length(step, i), i == j, z + i);

    const Index height = group.width + group.count;
    Value* v_column = diamonds + (2 * step * group.count + j) * height;
    Value* z_column = v_column + group.count * height;
    const Value* v = reflector(step, j);
    const int end = j + length(step, j);
    for (int r = 0; r < height; ++r) {
      v_column[r] = r > j && r < end ? v[r - j] : Value{};
      z_column[r] = z[r];
    }
    if (end > j) v_column[j] = one;
  }

  [[nodiscard]] TESSERA_KERNEL const Value* reflector(Index step, int i) const {
    return record + step * group.width + i * record_ld;
  }
  [[nodiscard]] TESSERA_KERNEL int length(Index step, int i) const {
    return static_cast<int>(group.length(group.first + i, step));
  }

  // z = H z, plus tau v if it is the column's own reflector.
  TESSERA_KERNEL void reflect(const Value* v, int length, bool is_own, Value* z) const {
    if (length == 0) return;
    Value product = is_own ? z[0] - one : z[0];
    for (int r = 1; r < length; ++r) product = product + conj(v[r]) * z[r];
    const Value weight = v[0] * product;
    z[0] = z[0] - weight;
    for (int r = 1; r < length; ++r) z[r] = z[r] - weight * v[r];
  }
};

namespace gpu {
template <Scalar T>
void write_diamonds(Worker& worker, const DiamondColumns<T>& columns);
}

}  // namespace tessera::detail

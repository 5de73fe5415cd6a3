// Turns [L V] into [L' 0] with L' L'ᴴ = L Lᴴ ± V Vᴴ, a column of L at a time. A reflector gathers that row of
// V in its first entry, and a rotation with L's column removes it. For the minus sign the rotation is
// hyperbolic, in the mixed form that is stable (Bojanczyk, Brent, Van Dooren and de Hoog, 1987).
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "codelets/number.hpp"
#include "runtime/graph/priority.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

enum class Change : std::uint8_t { update, downdate };

// V is held transposed, and padded with zeros to one of these many columns.
inline constexpr std::array<Index, 3> rotated_widths{1, 4, 16};

// Calls body<width>().
template <class Body>
void with_rotated_width(Index width, const Body& body) {
  if (width == rotated_widths[0]) return body.template operator()<rotated_widths[0]>();
  if (width == rotated_widths[1]) return body.template operator()<rotated_widths[1]>();
  body.template operator()<rotated_widths[2]>();
}

template <Scalar T, int width>
struct Rotation {
  using N = Number<T>;
  using Row = std::array<N, width>;

  Row u;  // the reflector is I − u uᴴ
  N l_from_l;
  N l_from_v;
  N v_from_v;
  N v_from_l;

  // From the row that has L's diagonal entry. A downdate that fails leaves a NaN there.
  TESSERA_KERNEL void make(Change change, N& diagonal, const Row& v) {
    const N x = make_reflector(v);
    const Real<T> l = real_part(diagonal);
    const auto size = static_cast<Real<T>>(magnitude(x));
    if (change == Change::update) {
      const Real<T> length = std::hypot(l, size);
      l_from_l = v_from_v = from_real<T>(l / length);
      v_from_l = x * from_real<T>(1 / length);
      l_from_v = conj(v_from_l);
      diagonal = from_real<T>(length);
      return;
    }
    const Real<T> square = (1 - size / l) * (1 + size / l);
    const Real<T> cosine = square > 0 ? std::sqrt(square) : std::numeric_limits<Real<T>>::quiet_NaN();
    l_from_l = from_real<T>(1 / cosine);
    v_from_v = from_real<T>(cosine);
    v_from_l = x * from_real<T>(1 / l);
    l_from_v = conj(v_from_l) * from_real<T>(-1 / cosine);
    diagonal = from_real<T>(l * cosine);
  }

  // To a later row.
  TESSERA_KERNEL void apply(Change change, N& l, Row& v) const {
    N projection{};
    for (std::size_t k = 0; k < width; ++k) projection = projection + v[k] * u[k];
    for (std::size_t k = 0; k < width; ++k) v[k] = v[k] - projection * conj(u[k]);
    const N before = l;
    l = l_from_l * l + l_from_v * v[0];
    if (change == Change::update) {
      v[0] = v_from_v * v[0] - v_from_l * before;
    } else {
      v[0] = v_from_v * v[0] - v_from_l * l;
    }
  }

 private:
  // Returns the entry that the row is gathered in.
  TESSERA_KERNEL N make_reflector(const Row& v) {
    constexpr Real<T> smallest = std::numeric_limits<Real<T>>::min();
    Real<T> largest = 0;
    for (std::size_t k = 0; k < width; ++k) largest = std::fmax(largest, largest_part(v[k]));
    u = {};
    if (width == 1 || largest < smallest) return v[0];
    const N to_one = from_real<T>(1 / largest);
    Real<T> squares = 0;
    for (std::size_t k = 0; k < width; ++k) {
      u[k] = conj(v[k]) * to_one;
      squares += real_part(u[k] * conj(u[k]));
    }
    const Real<T> length = std::sqrt(squares);
    const auto first = static_cast<Real<T>>(magnitude(u[0]));
    N phase = from_real<T>(1);
    if (first >= smallest) phase = u[0] * from_real<T>(1 / first);
    u[0] = u[0] + phase * from_real<T>(length);
    const N factor = from_real<T>(1 / std::sqrt(length * (length + first)));
    for (std::size_t k = 0; k < width; ++k) u[k] = u[k] * factor;
    return conj(phase) * from_real<T>(-length * largest);
  }
};

// For a diagonal tile of L, as it is stored, and its rows of V. Returns the rotations, one in each column.
template <Scalar T>
Tile<T> make_rotations(Priority priority, Change change, const Tile<T>& l, const Tile<T>& v);

// For a tile below it.
template <Scalar T>
void apply_rotations(Priority priority, Change change, const Tile<T>& rotations, const Tile<T>& l,
                     const Tile<T>& v);

namespace gpu {
// Without `made`, it applies `given`.
template <Scalar T>
void rotate_rows(Worker& worker, Change change, const T* given, T* made, Block<T> l, Block<T> v);
}  // namespace gpu

}  // namespace tessera::detail

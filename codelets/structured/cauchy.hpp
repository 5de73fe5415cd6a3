// Gaussian elimination on the generators of a Cauchy-like matrix, Cᵢⱼ = (Gᵢ · Bⱼ) / (xᵢ − yⱼ), where
// xᵢ = w²ⁱ, yⱼ = w²ʲ⁺¹ and w = exp(−iπ / n): the layout and the arithmetic that both devices share.
//
// Rows and columns are treated alike, as lines. A line is a node, r generator entries, and for a row any
// right-hand sides. A step takes a multiple of the pivot's line from every other line of its side. The
// pivot's own line retires: it takes the other side's node, and if later steps go on updating it, ends as
// a row of C⁻¹ [G F] or of C⁻ᵀ B, but for a factor that its node gives.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>
#include <limits>

#include "codelets/number.hpp"
#include "tiles/block.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::cauchy {

template <class R>
using Cell = std::complex<R>;

// Subtracting close nodes would lose digits. They are kept as integers, whose difference finds the
// cotangent in 1 / (a − b) = −conj(b) (1 − i cot((arg b − arg a) / 2)) / 2.
struct Nodes {
  static constexpr int vacant = 0;  // of a line of zeros that only fills a place
  static constexpr Index largest_order = std::numeric_limits<int>::max() / 3 - 1;

  Index n;

  [[nodiscard]] constexpr int of_row(Index i) const { return static_cast<int>(1 + i); }
  [[nodiscard]] constexpr int of_column(Index j) const { return static_cast<int>(gap() + 1 + j); }
  [[nodiscard]] constexpr Index index_of(int node) const { return node % gap() - 1; }

  // Differences lie in [−reach, reach).
  [[nodiscard]] constexpr Index reach() const { return 3 * (n + 1); }

  // The power of w in (−n, n] that is the quotient of two nodes.
  [[nodiscard]] constexpr Index power(Index difference) const {
    const Index sides = (difference + reach()) / gap() - 1;
    const Index unreduced = 2 * (difference - sides * gap()) + sides;
    return n - (7 * n - unreduced) % (2 * n);
  }

 private:
  [[nodiscard]] constexpr Index gap() const { return 2 * (n + 1); }
};

template <class R>
using BitsOf = std::conditional_t<sizeof(R) == 4, std::int32_t, std::int64_t>;

// A node shares its line's array as the bits of a real part, which are copied but never computed with.
template <class R>
TESSERA_KERNEL Complex<R> node_cell(int node) {
  return {std::bit_cast<R>(BitsOf<R>{node}), 0};
}
template <class R>
TESSERA_KERNEL int node_in(const Complex<R>& cell) {
  return static_cast<int>(std::bit_cast<BitsOf<R>>(cell.re));
}

// A block that has a line in each row: the node, and `width` entries.
template <class R>
struct Lines {
  Lines() = default;
  Lines(const Block<Cell<R>>& block)  // NOLINT(*-explicit-*): another face of the same thing
      : data(reinterpret_cast<Complex<R>*>(block.data())),
        ld(block.ld),
        count(block.rows),
        width(static_cast<int>(block.cols) - 1) {}

  [[nodiscard]] TESSERA_KERNEL Complex<R>& node(Index i) const { return data[i]; }
  TESSERA_KERNEL Complex<R>& operator()(Index i, int j) const { return data[i + (1 + j) * ld]; }

  Complex<R>* data = nullptr;
  Index ld = 0;
  Index count = 0;
  int width = 0;
};

// What a step does to the lines of one side: line += times_kernel(line · probe, cot(node − pole)) · change.
// A step's two records lie end to end, the rows' first.
struct RecordLayout {
  int rank;
  int width;  // of a row

  static constexpr int pole = 0;
  static constexpr int probe = 1;
  [[nodiscard]] constexpr int change() const { return probe + rank; }
  [[nodiscard]] constexpr int of_columns() const { return change() + width; }
  [[nodiscard]] constexpr int size() const { return of_columns() + change() + rank; }
};

// z (1 − i cot)
template <class R>
TESSERA_KERNEL Complex<R> times_kernel(Complex<R> z, R cotangent) {
  return {z.re + z.im * cotangent, z.im - z.re * cotangent};
}

// In the order that makes four fused operations.
template <class R>
TESSERA_KERNEL Complex<R> plus_product(Complex<R> sum, Complex<R> a, Complex<R> b) {
  return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

template <class R>
struct Pivot {
  Complex<R> value;  // without its factor −conj(y) / 2; zero if it cannot be divided by
  int node;          // of its row
};

// The pivot's reciprocal as each side needs it. Without one, the step changes nothing.
template <class R>
struct Step {
  Step() = default;
  TESSERA_KERNEL Step(Complex<R> product, R cotangent, int row_node)
      : pivot{{}, row_node}, rows{}, columns{} {
    const Complex<R> value = times_kernel(product, cotangent);
    const R square = value.re * value.re + value.im * value.im;
    if (square >= std::numeric_limits<R>::min() && square <= std::numeric_limits<R>::max()) {
      const R scale = 1 / square;
      const Complex<R> dual = times_kernel(product, -cotangent);
      pivot.value = value;
      rows = {value.re * scale, -value.im * scale};
      columns = {dual.re * scale, -dual.im * scale};
    }
  }

  // From the pivot's row g and column h. Callers can share the work by entries: first, first + stride, ...
  TESSERA_KERNEL void write(Complex<R>* of_rows, RecordLayout layout, const Complex<R>* g,
                            const Complex<R>* h, int column_node, int first = 0, int stride = 1) const {
    Complex<R>* of_columns = of_rows + layout.of_columns();
    if (first == 0) {
      of_rows[RecordLayout::pole] = node_cell<R>(column_node);
      of_columns[RecordLayout::pole] = node_cell<R>(pivot.node);
    }
    for (int j = first; j < layout.width; j += stride) {
      of_rows[layout.change() + j] = {-g[j].re, -g[j].im};
      if (j >= layout.rank) continue;
      of_rows[RecordLayout::probe + j] = h[j] * rows;
      of_columns[RecordLayout::probe + j] = g[j] * columns;
      of_columns[layout.change() + j] = {-h[j].re, -h[j].im};
    }
  }

  Pivot<R> pivot;
  Complex<R> rows;
  Complex<R> columns;
};

}  // namespace tessera::detail::cauchy

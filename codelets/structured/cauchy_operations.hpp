// The entry-by-entry work around the elimination of a Cauchy-like matrix.
#pragma once

#include <cmath>
#include <numbers>

#include "codelets/entrywise/entries.hpp"
#include "codelets/structured/cauchy.hpp"
#include "codelets/structured/fourier_operations.hpp"

namespace tessera::detail::cauchy {

template <class R>
struct Tabulate {
  Nodes nodes;
  R* cotangents;
  TESSERA_KERNEL void operator()(Index i, Index /*column*/) const {
    const auto power = static_cast<double>(nodes.power(i - nodes.reach()));
    const double angle = std::numbers::pi * power / static_cast<double>(2 * nodes.n);
    cotangents[i] = power == 0 ? 0 : static_cast<R>(1 / std::tan(angle));
  }
};

// Which of the n rows or columns some lines get: line i gets number (first + i − rotation) mod n, and is
// vacant from first + i = n on.
struct LineOrder {
  Index n;
  int first_node;
  Index rotation;
  Index first;

  [[nodiscard]] constexpr Index number(Index i) const { return (first + i + n - rotation) % n; }
};

// Gives lines their nodes, and zeros for the rest.
template <class R>
struct NumberLines {
  LineOrder order;
  Entries<Cell<R>> lines;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const bool has_node = j == 0 && order.first + i < order.n;
    lines.set(i, j,
              has_node ? node_cell<R>(order.first_node + static_cast<int>(order.number(i))) : Complex<R>{});
  }
};

// Puts the entries of retired lines, from `first_entry` on, into the rows that their nodes name, as far as
// the target has those.
template <class R>
struct Harvest {
  FftMapping weights;
  Index first_entry;
  Index target_rows;
  Entries<const Cell<R>> lines;
  Entries<Cell<R>> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Index row = Nodes{weights.n}.index_of(node_in(lines(i, 0))) - weights.first;
    if (row >= 0 && row < target_rows)
      target.set(row, j, lines(i, 1 + first_entry + j) * weights.weight<R>(row));
  }
};

// From each window of `height` lines, the `taken` that `order` names first.
template <class R>
struct Select {
  const int* order;
  Index height;
  Index taken;
  Entries<const Cell<R>> source;
  Entries<Cell<R>> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Index window = i / taken * height;
    target.set(i, j, source(window + order[window + i % taken], j));
  }
};

template <class R>
struct Repeat {
  Index period;
  Entries<const Cell<R>> source;
  Entries<Cell<R>> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const { target.set(i, j, source(i % period, j)); }
};

// Two lines that change places.
struct RowSwap {
  int from;
  int to;
};

template <class R>
struct Trade {
  const RowSwap* moves;
  Entries<Cell<R>> from;
  Entries<Cell<R>> to;
  TESSERA_KERNEL void operator()(Index move, Index j) const {
    const Complex<R> displaced = to(moves[move].to, j);
    to.set(moves[move].to, j, from(moves[move].from, j));
    from.set(moves[move].from, j, displaced);
  }
};

// Row `share` of the sums gets Gᴴ G, by columns, of every `shares`-th line.
template <class R>
struct PartialGram {
  Index rank;
  Index count;
  Index shares;
  Entries<const Cell<R>> lines;
  Entries<std::complex<double>> sums;
  TESSERA_KERNEL void operator()(Index share, Index entry) const {
    const Index left = 1 + entry % rank;
    const Index right = 1 + entry / rank;
    Complex<double> sum{};
    for (Index i = share; i < count; i += shares) {
      const Complex<R> a = lines(i, left);
      const Complex<R> b = lines(i, right);
      sum = plus_product<double>(sum, {a.re, -a.im}, {b.re, b.im});
    }
    sums.set(share, entry, sum);
  }
};

// G = G U⁻¹ or B = B Uᵀ, for an upper triangle with a real diagonal, and the columns in this order. Going
// line by line keeps small lines accurate.
template <class R>
struct ChangeBasis {
  bool of_rows;
  int rank;
  const int* order;
  Entries<const Cell<R>> upper;
  Lines<R> lines;
  TESSERA_KERNEL void operator()(Index i, Index /*column*/) const {
    for (int j = 0; j < rank; ++j) {
      Complex<R> sum{};
      if (of_rows) {
        for (int l = 0; l < j; ++l) sum = plus_product(sum, lines(i, order[l]), upper(l, j));
        sum = (lines(i, order[j]) - sum) * Complex<R>{1 / upper(j, j).re, 0};
      } else {
        for (int l = j; l < rank; ++l) sum = plus_product(sum, lines(i, order[l]), upper(j, l));
      }
      lines(i, order[j]) = sum;
    }
  }
};

}  // namespace tessera::detail::cauchy

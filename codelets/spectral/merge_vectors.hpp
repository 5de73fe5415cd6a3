// The matrix that turns the eigenvectors of two halves into those of the whole. Each entry follows from a
// description of its row and one of its column, so any rank can make any tile.
#pragma once

#include "codelets/entrywise/entries.hpp"
#include "codelets/spectral/secular_equation.hpp"

namespace tessera::detail {

// An old vector. Those whose values nearly coincide form a group, which has one pole in the secular equation.
struct MergeRow {
  Index position;  // by value, so that each group is a range
  double z;
  double pole;
  double weight;        // its share of the pole's recomputed weight
  double constant = 0;  // 1 for the left vector of the row that joins two bidiagonal matrices
};

// A new vector that a rotation has made orthogonal to z. It mixes the old one at `last` with the group so
// far.
struct RotatedColumn {
  Index first;
  Index last;
  double factor_of_z;
  double last_entry;
  [[nodiscard]] TESSERA_KERNEL double entry(const MergeRow& row) const {
    if (row.position == last) return last_entry;
    return row.position >= first && row.position < last ? factor_of_z * row.z : 0;
  }
};

// A new vector of that kind, or if it has a length, one that belongs to a root.
struct MergeColumn {
  RotatedColumn rotated;
  SecularRoot root;
  double length;
  [[nodiscard]] TESSERA_KERNEL double entry(const MergeRow& row) const {
    if (length == 0) return rotated.entry(row);
    const double distance = root.minus(row.pole);
    return (row.weight + row.constant * distance) / (distance * length);
  }
};

template <std::floating_point R>
struct FormMergeVectors {
  const MergeRow* rows;
  const MergeColumn* columns;
  Entries<R> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    target.set(i, j, static_cast<R>(columns[j].entry(rows[i])));
  }
};

}  // namespace tessera::detail

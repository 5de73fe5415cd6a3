// Choosing among the columns of a block, in a task's body. To choose rows, transpose the blocks.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "codelets/entrywise/entry_operations.hpp"

namespace tessera::detail {

template <class T>
Block<T> column_range(const Block<T>& a, Index first, Index count) {
  return part(a, 0, first, a.rows, count);
}

// Column j of the target becomes column columns[j] of the source. The list is on the worker's device.
template <class Worker, Scalar T>
void pick_columns(Worker& worker, const Index* columns, Input<T> source, Block<T> target) {
  for_each_entry(worker, target, Band::all(), PickColumns<T>{columns, source, target});
}

template <class Worker, Scalar T>
void pick_rows(Worker& worker, const Index* rows, Input<T> source, Block<T> target) {
  pick_columns(worker, rows, transpose(source), transpose(target));
}

// Each column's largest magnitude, which is infinite where there is a NaN. Waits for the device.
template <class Worker, Scalar T>
std::vector<double> column_sizes(Worker& worker, Block<T> a) {
  const std::vector<ColumnSummary> summaries =
      column_summaries(worker, a, Band::all(), Magnitude<T>{Input<T>(a)});
  std::vector<double> sizes;
  sizes.reserve(summaries.size());
  for (const ColumnSummary& summary : summaries)
    sizes.push_back(summary.first_non_finite == ColumnSummary::nowhere ? summary.largest : HUGE_VAL);
  return sizes;
}

}  // namespace tessera::detail

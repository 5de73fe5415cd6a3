// Entry-by-entry work on blocks. An operation is a small function object, written once for both devices;
// a file in cuda/ instantiates the GPU's loop for it.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include "codelets/number.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/band.hpp"
#include "tiles/block.hpp"

namespace tessera::detail {

// A block's entries as its region shows them.
template <class Element>
class Entries {
  using Value = Number<std::remove_const_t<Element>>;
  using Stored = std::conditional_t<std::is_const_v<Element>, const Value, Value>;

 public:
  Entries() = default;
  Entries(const Block<Element>& block)  // NOLINT(*-explicit-*): another face of the same thing
      : data_(reinterpret_cast<Stored*>(block.data())),
        row_stride_(block.transposed ? block.ld : 1),
        col_stride_(block.transposed ? 1 : block.ld),
        conjugated_(block.conjugated) {}

  TESSERA_KERNEL Value operator()(Index i, Index j) const {
    return seen(data_[i * row_stride_ + j * col_stride_]);
  }
  TESSERA_KERNEL void set(Index i, Index j, Value value) const {
    data_[i * row_stride_ + j * col_stride_] = seen(value);
  }

 private:
  [[nodiscard]] TESSERA_KERNEL Value seen(Value value) const { return conjugated_ ? conj(value) : value; }

  Stored* data_ = nullptr;
  Index row_stride_ = 0;
  Index col_stride_ = 0;
  bool conjugated_ = false;
};

// What is known of a column, from a measure of each entry that is not negative.
struct ColumnSummary {
  static constexpr Index nowhere = std::numeric_limits<Index>::max();

  double largest = 0;
  double sum = 0;
  Index first_non_finite = nowhere;

  TESSERA_KERNEL void include(Index row, double measure) {
    largest = measure > largest ? measure : largest;
    sum += measure;
    if (!(measure <= std::numeric_limits<double>::max()) && row < first_non_finite) first_non_finite = row;
  }

  TESSERA_KERNEL void include(const ColumnSummary& other) {
    largest = other.largest > largest ? other.largest : largest;
    sum += other.sum;
    first_non_finite = std::min(first_non_finite, other.first_non_finite);
  }
};

// for_each_entry calls operation(i, j) for the band's entries, in no particular order.
// summarize_columns includes measure(i, j) in summaries[j], numbering the rows from `first_row`.
// Both walk memory in the order that suits `shape`.
namespace cpu {

template <class Operation>
void for_each_entry(Worker& /*worker*/, const Region& shape, Band band, Operation operation) {
  for (Index j = 0; j < shape.cols; ++j) {
    const Index end = band.end(j, shape.rows);
    for (Index i = band.begin(j); i < end; ++i) operation(i, j);
  }
}

template <class Measure>
void summarize_columns(Worker& /*worker*/, const Region& shape, Band band, Index first_row, Measure measure,
                       ColumnSummary* summaries) {
  if (shape.transposed) {
    for (Index i = 0; i < shape.rows; ++i) {
      const Index end = band.transposed().end(i, shape.cols);
      for (Index j = band.transposed().begin(i); j < end; ++j)
        summaries[j].include(first_row + i, measure(i, j));
    }
    return;
  }
  for (Index j = 0; j < shape.cols; ++j) {
    ColumnSummary summary;
    const Index end = band.end(j, shape.rows);
    for (Index i = band.begin(j); i < end; ++i) summary.include(first_row + i, measure(i, j));
    summaries[j].include(summary);
  }
}

}  // namespace cpu

namespace gpu {

template <class Operation>
void for_each_entry(Worker& worker, const Region& shape, Band band, Operation operation);

template <class Measure>
void summarize_columns(Worker& worker, const Region& shape, Band band, Index first_row, Measure measure,
                       ColumnSummary* summaries);

}  // namespace gpu

// Calls summarize(summaries) with them in the worker's memory, and waits for what it leaves there.
template <class Worker, class Summarize>
void update_summaries(Worker& worker, std::span<ColumnSummary> summaries, const Summarize& summarize) {
  // A CPU works on them in place.
  auto* on_device = const_cast<ColumnSummary*>(worker.upload(std::span<const ColumnSummary>(summaries)));
  summarize(on_device);
  worker.download(on_device, summaries);
}

// On the host, for one block.
template <class Worker, class Measure>
std::vector<ColumnSummary> column_summaries(Worker& worker, const Region& shape, Band band, Measure measure) {
  std::vector<ColumnSummary> summaries(static_cast<std::size_t>(shape.cols));
  update_summaries(worker, summaries, [&](ColumnSummary* on_device) {
    summarize_columns(worker, shape, band, 0, measure, on_device);
  });
  return summaries;
}

}  // namespace tessera::detail

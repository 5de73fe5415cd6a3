// The CPU's kernels. cuda/schur_kernels.cu has the GPU's.
#include "codelets/structured/schur_kernels.hpp"

#include <array>
#include <utility>
#include <vector>

#include "codelets/entrywise/add.hpp"
#include "codelets/structured/schur_step.hpp"
#include "codelets/vectorized.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::schur {
namespace {

template <Scalar T>
const Number<T>* column_of(Block<const T> block, Index j) {
  return reinterpret_cast<const Number<T>*>(block.data() + j * block.ld);
}

template <Scalar T>
Number<T>* column_of(Block<T> block, Index j) {
  return reinterpret_cast<Number<T>*>(block.data() + j * block.ld);
}

// Both shears in one pass, for the rank that nearly all input has. Writing to other arrays keeps the stores
// aligned, however the columns have shifted.
template <Side side, class N>
void shear_pair(const N* __restrict pivot, const N* __restrict other, Index rows, const N* record,
                N* __restrict new_pivot, N* __restrict new_other) {
  const std::array multipliers{record[first_multiplier], record[first_multiplier + 1]};
#pragma GCC unroll 4
  for (Index i = 0; i < rows; ++i) {
    std::array<N, 2> x{pivot[i], other[i]};
    shear(side, 2, 0, multipliers.data(), [&x](int to, N factor, int from) {
      x.begin()[to] = fused(factor, x.begin()[from], x.begin()[to]);
    });
    new_pivot[i] = x[0];
    new_other[i] = x[1];
  }
}

template <class N>
void add_multiple(N* __restrict to, N factor, const N* __restrict from, Index rows) {
#pragma GCC unroll 4
  for (Index i = 0; i < rows; ++i) to[i] = fused(factor, from[i], to[i]);
}

template <class N>
void shear_columns(Side side, int rank, N* const* columns, Index rows, const N* record) {
  shear(side, rank, pivot_column(record), record + first_multiplier,
        [&](int to, N factor, int from) { add_multiple(columns[to], factor, columns[from], rows); });
}

// Takes every stride-th row of one generator through all steps, a chunk at a time, which stays in the
// first-level cache. A column shifts by moving its pointer, and what falls off its end is carried to the
// next chunk.
template <Scalar T>
class Sweep {
  using N = Number<T>;

 public:
  Sweep(cpu::Worker& worker, Index stride, Input<T> records)
      : records_(records),
        stride_(stride),
        rank_(static_cast<int>(records.rows / 2)),
        arrays_(rank_ == 2 ? 4 : rank_),
        chunk_(std::max<Index>(cache_bytes / (arrays_ * Index{sizeof(T)}), 64)),
        headroom_(rank_ == 2 ? chunk_ / 4 : records.cols),
        staging_(scratch_block<T>(worker, headroom_ + chunk_, arrays_)),
        carried_(worker.scratch<N>(records.cols)),
        columns_(static_cast<std::size_t>(rank_)) {}

  void run(Side side, Index first_row, Input<T> before, Block<T> after) {
    const Index halo = (before.rows - after.rows) / stride_;
    const Index rows = (before.rows - first_row + stride_ - 1) / stride_;
    std::fill_n(carried_, records_.cols, N{});
    for (Index begin = 0, count = 0; begin < rows; begin += count) {
      const bool in_halo = begin < halo;
      count = in_halo ? std::min(chunk_ / 2, halo - begin) : std::min(chunk_, rows - begin);
      load(before, first_row + begin * stride_, count);
      // The last steps cannot carry anything from high in the halo to the rows below it.
      take_steps(side, count, records_.cols - std::max<Index>(halo - begin - count, 0) * stride_);
      if (!in_halo) store(after, first_row + (begin - halo) * stride_, count);
    }
  }

 private:
  static constexpr Index cache_bytes = 16384;

  N*& column(int j) { return columns_[static_cast<std::size_t>(j)]; }

  void load(Input<T> from, Index row, Index count) {
    for (int j = 0; j < rank_; ++j) {
      column(j) = column_of(staging_, j) + headroom_;
      for (Index i = 0; i < count; ++i) column(j)[i] = column_of(from, j)[row + i * stride_];
    }
  }

  void store(Block<T> to, Index row, Index count) {
    for (int j = 0; j < rank_; ++j) {
      for (Index i = 0; i < count; ++i) column_of(to, j)[row + i * stride_] = column(j)[i];
    }
  }

  void take_steps(Side side, Index rows, Index steps) {
    cpu::vectorized([&] {
      for (Index k = 0; k < steps; ++k) {
        const N* record = column_of(records_, k);
        rank_ == 2 ? shear_into(k % 2 == 0 ? 2 : 0, side, rows, record)
                   : shear_columns(side, rank_, columns_.data(), rows, record);
        N* shifted = --column(pivot_column(record));
        shifted[0] = std::exchange(carried_[k], shifted[rows]);
      }
    });
  }

  // Moves a pair of columns to the strip's arrays from `first` on.
  void shear_into(Index first, Side side, Index rows, const N* record) {
    const int p = pivot_column(record);
    N* const pivot = std::exchange(column(p), column_of(staging_, first + p) + headroom_);
    N* const other = std::exchange(column(1 - p), column_of(staging_, first + 1 - p) + headroom_);
    side == Side::left ? shear_pair<Side::left>(pivot, other, rows, record, column(p), column(1 - p))
                       : shear_pair<Side::right>(pivot, other, rows, record, column(p), column(1 - p));
  }

  Block<const T> records_;
  Index stride_;
  int rank_;
  Index arrays_;
  Index chunk_;
  Index headroom_;  // above each array, for its column to shift into
  Block<T> staging_;
  N* carried_;
  std::vector<N*> columns_;
};

}  // namespace
}  // namespace tessera::detail::schur

namespace tessera::detail {

template <Scalar T>
Index cpu::eliminate_run(Worker& worker, Index stride, Input<T> live, Block<T> records) {
  using namespace schur;
  using N = Number<T>;
  const Input<T> top = part(live, 0, 0, std::min(live.rows, run_length(stride)), live.cols);
  const int rank = static_cast<int>(top.cols / 2);
  const Block<T> strip = scratch_block<T>(worker, top.rows, top.cols);
  copy_block(worker, top, strip);
  std::vector<N*> columns(static_cast<std::size_t>(top.cols));

  vectorized([&] {
    for (Index k = 0; k < top.rows; ++k) {
      const auto top_row = [&](int j) { return column_of(strip, j)[k]; };
      const Pivot<N> pivot = choose_pivot(rank, top_row);
      N* record = column_of(records, k);
      record_pivot(pivot, record);
      for (int i = 0; i < 2 * (rank - 1); ++i)
        record[first_multiplier + i] = multiplier(rank, top_row, pivot, i);

      const Index first = k - k % stride;
      const Index rows = top.rows - first;
      for (Index j = 0; N * &column : columns) column = column_of(strip, j++) + first;
      shear_columns(Side::left, rank, columns.data(), rows, record);
      shear_columns(Side::right, rank, columns.data() + rank, rows, record);
      for (const int j : {pivot.column, rank + pivot.column}) {
        N* shifted = column_of(strip, j) + first;
        std::copy_backward(shifted, shifted + rows - stride, shifted + rows);
        std::fill_n(shifted, stride, N{});
      }
    }
  });
  return top.rows;
}
TESSERA_INSTANTIATE(cpu::eliminate_run);

template <Scalar T>
void cpu::apply_records(Worker& worker, Index stride, Input<T> records, Input<T> before, Block<T> after) {
  const Index rank = records.rows / 2;
  schur::Sweep<T> sweep(worker, stride, records);
  for (Index j = 0; j < before.cols; j += rank) {
    for (Index first_row = 0; first_row < stride; ++first_row) {
      sweep.run(2 * j < before.cols ? Side::left : Side::right, first_row,
                part(before, 0, j, before.rows, rank), part(after, 0, j, after.rows, rank));
    }
  }
}
TESSERA_INSTANTIATE(cpu::apply_records);

}  // namespace tessera::detail

// Eliminates those columns of a panel that give bounded multipliers, and delays the others.
//
// It goes through the panel in batches. Complete pivoting in a batch's diagonal block proposes a sequence of
// pivots, a triangular solve gives their multipliers in all rows, and the pivots are accepted up to the first
// whose multipliers are too large. Columns are brought up to date only as they enter a batch, so a failure
// leaves nothing to undo.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "codelets/blas/gemm.hpp"
#include "codelets/blas/trsm.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/entrywise/columns.hpp"
#include "codelets/ldl/complete_pivoting.hpp"
#include "codelets/ldl/operations.hpp"

namespace tessera::detail {

// It must exceed complete pivoting's own 2.79 by more than √2: see `partners_first`.
inline constexpr double largest_multiplier = 4;

inline constexpr GpuKernel sytrf_kernel{0.7, 5e-6, 0.3};

template <class Worker, Scalar T>
class ThresholdPivoting {
 public:
  // It mirrors the lower triangle of the panel's leading square, and changes the panel no further.
  ThresholdPivoting(Worker& worker, Symmetry symmetry, double bound, Block<T> panel, Block<T> result)
      : worker_(worker),
        symmetry_(symmetry),
        bound_(bound),
        panel_(panel),
        l_(result),
        ld_(scratch_block<T>(worker, panel.cols, panel.cols)),
        workspace_(scratch_block<T>(worker, panel.cols, panel.cols)),
        batch_(scratch_block<T>(worker, panel.rows, std::min(batch_size, panel.cols))),
        waiting_(static_cast<std::size_t>(panel.cols)) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
    copy_block(worker, mirror_of(symmetry, square(panel)), square(panel), Band::strictly_upper());
    if (is_complex<T> && symmetry == Symmetry::hermitian)
      for_each_entry(worker, diagonal_of(panel), Band::all(), KeepRealPart<T>{diagonal_of(panel)});
  }

  // Leaves the result in the new order: L − I for the pivots in `d`, then the delayed columns, up to date.
  LdlPivots<T> factor() && {
    while (!waiting_.empty()) try_batch();
    update_columns(worker_.template upload<Index>(delayed_), column_range(l_, done(), std::ssize(delayed_)));
    accepted_.order.insert(accepted_.order.end(), delayed_.begin(), delayed_.end());
    pick_rows(worker_, worker_.template upload<Index>(accepted_.order), l_, workspace_);
    copy_block(worker_, workspace_, square(l_));
    return std::move(accepted_);
  }

 private:
  // A GPU pays two round trips for each batch, and the host the cube of its size.
  static constexpr Index batch_size = 64;

  [[nodiscard]] Index done() const { return std::ssize(accepted_.d); }

  void try_batch() {
    const Index size = std::min(batch_size, std::ssize(waiting_));
    const std::vector<Index> columns(waiting_.begin(), waiting_.begin() + size);
    waiting_.erase(waiting_.begin(), waiting_.begin() + size);
    const Index* on_device = worker_.template upload<Index>(columns);
    const Block<T> batch = column_range(batch_, 0, size);
    update_columns(on_device, batch);

    const Block<T> block = block_at(workspace_.data(), size, size);
    pick_rows(worker_, on_device, batch, block);
    std::vector<T> values(static_cast<std::size_t>(size * size));
    worker_.download(block.data(), std::span(values));
    const LdlPivots<T> proposal =
        factor_with_complete_pivoting(symmetry_, block_at(values.data(), size, size));

    const Block<T> l = column_range(l_, done(), size);
    pick_columns(worker_, worker_.template upload<Index>(proposal.order), batch, l);
    std::vector<Index> in_order;
    in_order.reserve(columns.size());
    for (const Index k : proposal.order) in_order.push_back(columns[static_cast<std::size_t>(k)]);
    compute_multipliers(in_order, block_at(worker_.template upload<T>(values), size, size), proposal.d, l);
    sort_out(in_order, proposal.d, column_sizes(worker_, l));
  }

  // The panel's columns, less what the accepted pivots take from them.
  void update_columns(const Index* columns, Block<T> target) {
    pick_columns(worker_, columns, panel_, target);
    if (done() == 0 || target.is_empty()) return;
    const Block<T> w = part(workspace_, 0, 0, target.cols, done());
    pick_rows(worker_, columns, ld_, w);
    gemm(worker_, -1, column_range(l_, 0, done()), mirror_of(symmetry_, w), 1, target);
  }

  // Turns the columns in `l` into multipliers. Rows keep their places until the panel ends, so the batch's
  // own rows, which `block` holds, and the zeros of those eliminated before lie scattered.
  void compute_multipliers(const std::vector<Index>& columns, Input<T> block,
                           const std::vector<PivotColumn<T>>& d, Block<T> l) {
    const PivotColumn<T>* pivots = worker_.template upload<PivotColumn<T>>(d);
    trsm(worker_, Side::right, mirror_of(symmetry_, unit_lower(block)), l);
    for_each_entry(worker_, l, Band::all(), DivideByPivots<T>{symmetry_, pivots, l});

    std::vector<Index> rows = columns;
    rows.insert(rows.end(), accepted_.order.begin(), accepted_.order.end());
    for_each_entry(worker_, part(l, 0, 0, std::ssize(rows), l.cols), Band::all(),
                   PlaceRows<T>{worker_.template upload<Index>(rows), block.rows, block, l});

    const Block<T> w = column_range(ld_, done(), l.cols);
    for_each_entry(worker_, w, Band::all(), MultiplyByPivots<T>{symmetry_, pivots, Input<T>(l), w});
  }

  // Pivots that pass after one that failed depend on it, so their columns wait for another batch.
  void sort_out(const std::vector<Index>& columns, const std::vector<PivotColumn<T>>& d,
                const std::vector<double>& multipliers) {
    std::vector<Index> again;
    bool accepting = true;
    for (std::size_t k = 0; k < d.size();) {
      const std::size_t last = d[k].starts_pair() ? k + 1 : k;
      const bool passes = std::max(multipliers[k], multipliers[last]) <= bound_;
      accepting = accepting && passes;
      std::vector<Index>& unaccepted = passes ? again : delayed_;
      for (; k <= last; ++k) {
        (accepting ? accepted_.order : unaccepted).push_back(columns[k]);
        if (accepting) accepted_.d.push_back(d[k]);
      }
    }
    waiting_.insert(waiting_.begin(), again.begin(), again.end());
  }

  Worker& worker_;
  Symmetry symmetry_;
  double bound_;  // on the multipliers
  Block<T> panel_;
  Block<T> l_;
  Block<T> ld_;  // the leading rows of L D
  Block<T> workspace_;
  Block<T> batch_;
  std::vector<Index> waiting_;
  std::vector<Index> delayed_;
  LdlPivots<T> accepted_;
};

}  // namespace tessera::detail

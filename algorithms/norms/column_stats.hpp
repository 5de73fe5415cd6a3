// One pass over a view that sums up each of its columns. Norms, scaling and the checks of input build on it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codelets/entrywise/entry_operations.hpp"
#include "codelets/shared_array.hpp"
#include "runtime/graph/host_future.hpp"
#include "tessera/error.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// A pass that has been submitted. Asking for a result waits for it.
class ColumnStats {
 public:
  ColumnStats(Graph& graph, Index columns)
      : graph_(&graph), columns_(columns), future_(graph, columns * graph.machine().gpus_per_rank, {1, 1}) {}

  // Each of a rank's GPUs has slots of its own, since their tasks run side by side.
  [[nodiscard]] HostFuture<ColumnSummary>::Slots slots(Index gpu, Index first, Index count) const {
    return future_.slots(gpu * columns_ + first, count);
  }

  [[nodiscard]] std::vector<double> largest() { return combine(&ColumnSummary::largest, Reduction::max); }
  [[nodiscard]] std::vector<double> sums() { return combine(&ColumnSummary::sum, Reduction::sum); }
  [[nodiscard]] std::optional<Position> first_non_finite();
  void finish() { local(); }

 private:
  const std::vector<ColumnSummary>& local();
  template <class Value>
  std::vector<Value> combine(Value ColumnSummary::* member, Reduction reduction);

  Graph* graph_;
  Index columns_;
  HostFuture<ColumnSummary> future_;
  std::optional<std::vector<ColumnSummary>> local_;
};

// Of the magnitudes in a band. With a name, a NaN or an infinity fails the call as that input's fault, and
// stops the tasks that were submitted later.
template <Scalar T>
ColumnStats measure_magnitudes(const TileView<T>& a, Band band, const char* input_name = nullptr);

// The base-2 logarithms of weights, with −∞ for a weight of 0. An empty list stands for weights of 1.
using LogWeights = std::vector<double>;
SharedArray<Weight> weights_of(LogWeights logarithms, Index length);

// Of the magnitudes, each times the weights of its row and its column.
template <Scalar T>
ColumnStats measure_weighted(const LogWeights& rows, const TileView<T>& a, const LogWeights& cols,
                             Band band = Band::all());

// Of |a| / (|a| + |b|).
template <Scalar T>
ColumnStats measure_shares(const TileView<T>& a, const TileView<T>& b);

// Of (|a| / unit)². Columns may have their own units instead.
template <Scalar T>
ColumnStats measure_squares(const TileView<T>& a, Band band, double unit,
                            std::vector<double> column_units = {});

// Of Re(phase · a b), for `sums` alone.
template <Scalar T>
ColumnStats measure_products(std::complex<double> phase, const TileView<T>& a, const TileView<T>& b);

// Of BiasedExponent.
template <Scalar T>
ColumnStats measure_exponents(const TileView<T>& a, const SharedArray<int>& row_exponents,
                              Band band = Band::all());

template <Scalar T>
void require_finite(const TileView<T>& a, const char* input_name, Band band = Band::all()) {
  measure_magnitudes(a, band, input_name).finish();
}

// Throws `overflow` if a result of finite input is not finite.
template <Scalar T>
void require_in_range(const TileView<T>& result, const char* what, Band band = Band::all()) {
  if (const std::optional<Position> at = measure_magnitudes(result, band).first_non_finite()) {
    throw Error(ErrorKind::overflow, std::string(what) + " is too large for this precision", at->row + 1);
  }
}

}  // namespace tessera::detail

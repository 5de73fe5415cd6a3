#include "api/same_values.hpp"

#include <array>
#include <cstdlib>
#include <vector>

#include "codelets/entrywise/fingerprint.hpp"
#include "runtime/graph/agreement.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

void require_same_sums(const Graph& graph, std::string_view call, const std::vector<double>& sums) {
  require_agreement(graph.comm(), call, std::array{Agreed(Digest().add_all<double>(sums), "the values")});
}

}  // namespace

template <Scalar T>
void require_same_values(const Graph& graph, std::string_view call, HostArray<const T> values, Band band) {
  if (graph.comm().size() == 1) return;
  std::vector<double> sums(static_cast<std::size_t>(values.cols));
  const bool by_rows = std::abs(values.col_stride) < std::abs(values.row_stride);
  const auto [lines, length] =
      by_rows ? std::pair(values.rows, values.cols) : std::pair(values.cols, values.rows);
  const Band stored = by_rows ? band.transposed() : band;
  for (Index line = 0; line < lines; ++line) {
    for (Index k = stored.begin(line), end = stored.end(line, length); k < end; ++k) {
      const Index i = by_rows ? line : k;
      const Index j = by_rows ? k : line;
      sums[static_cast<std::size_t>(j)] += fingerprint(i, number(values(i, j)));
    }
  }
  require_same_sums(graph, call, sums);
}
TESSERA_INSTANTIATE(require_same_values);

template <Scalar T>
void require_same_arrays(Graph& graph, std::string_view call, CallerArray<const T> array, const Region& shape,
                         Band band) {
  if (graph.comm().size() == 1 || shape.is_empty()) return;
  Block<const T>& block = array.entries = part(array.entries, 0, 0, shape.rows, shape.cols);
  if (array.memory == Memory::host) {
    const auto in_order = block.transposed ? row_major<const T> : column_major<const T>;
    return require_same_values(graph, call, in_order(block.data(), block.rows, block.cols, block.ld), band);
  }
  HostFuture<ColumnSummary> future(graph, shape.cols);
  for (int rank = 0; rank < graph.comm().size(); ++rank) fingerprint_array(graph, rank, array, band, future);
  std::vector<double> sums;
  for (const ColumnSummary& column : future.get_local()) sums.push_back(column.sum);
  require_same_sums(graph, call, sums);
}
TESSERA_INSTANTIATE(require_same_arrays);

}  // namespace tessera::detail

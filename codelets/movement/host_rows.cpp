#include "codelets/movement/host_rows.hpp"

#include <algorithm>

#include "codelets/movement/host_transfer.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void upload_rows(const HostRows<T>& source, const Tile<T>& target) {
  // The host's cores copy side by side, into buffers that are soon free again.
  constexpr Index most_entries = Index{1} << 20;
  const Index width = std::max<Index>(most_entries / target.rows, 1);
  for (Index first = 0; first < target.cols; first += width) {
    const Tile<T> columns = part(target, 0, first, target.rows, std::min(width, target.cols - first));
    produce_tile<T>(columns, Threads::workers, [=](HostArray<T> values) {
      for (Index j = 0; j < values.cols; ++j)
        std::copy_n(source.column(first + j), values.rows, &values(0, j));
    });
  }
}
TESSERA_INSTANTIATE(upload_rows);

template <Scalar T>
void download_rows(Owner place, const Tile<T>& source, const HostRows<T>& target) {
  submit(
      {"download rows", {}, place},
      [target](auto& worker, auto block) {
        for (Index j = 0; j < block.cols; ++j)
          worker.download(block.data() + j * block.ld,
                          std::span(target.column(j), static_cast<std::size_t>(block.rows)));
      },
      read(source));
}
TESSERA_INSTANTIATE(download_rows);

}  // namespace tessera::detail

#include "codelets/movement/host_rows.hpp"

#include "codelets/entrywise/add.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void upload_rows(const HostRows<T>& source, const Tile<T>& target) {
  submit(
      {"upload rows"},
      [source](auto& worker, auto block) {
        for (Index j = 0; j < block.cols; ++j) {
          const std::span<const T> column(source.column(j), static_cast<std::size_t>(block.rows));
          copy_block(worker, block_at(worker.upload(column), block.rows, 1),
                     part(block, 0, j, block.rows, 1));
        }
      },
      write(target));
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

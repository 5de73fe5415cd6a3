#include "codelets/structured/lower_rider.hpp"

#include <cmath>

#include "codelets/entrywise/add.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The last column of [G B], and the last multiplier of a record.
constexpr Index rider = 5;

// B's pivot column is that of L, times this.
template <class Worker, Scalar T>
std::vector<T> scales_of_columns(Worker& worker, Block<const T> records, Real<T> diagonal) {
  std::vector<T> scales(static_cast<std::size_t>(records.cols));
  download_block(worker, part(records, 0, 0, 1, records.cols), std::span(scales));
  for (T& pivot : scales) pivot = std::sqrt(std::real(pivot)) / diagonal;
  return scales;
}

}  // namespace

template <Scalar T>
void carry_lower_rider(Priority priority, LowerOp op, const Steps<T>& records, const Tile<T>& rows,
                       Index first, Real<T> diagonal, const SharedArray<T>& conjugate_vector,
                       const HostFuture<T>& conjugate_result) {
  if (op == LowerOp::solve) {
    return submit(
        {"schur solve", priority},
        [=](auto& worker, auto block, std::span<T> slots) {
          download_block(worker, part(block, rider, 0, 1, block.cols), slots);
          for (std::size_t k = 0; const T scale : scales_of_columns(worker, block, diagonal))
            slots[k++] *= scale;
        },
        read(records.tile), conjugate_result.slots(first, records.count));
  }
  submit(
      {"schur multiples", priority},
      [=](auto& worker, Block<T> block) {
        std::vector<T> multiples = scales_of_columns(worker, Input<T>(block), diagonal);
        for (Index k = first; T & multiple : multiples) multiple = -conjugate_vector[k++] / multiple;
        copy_block(worker, block_at(worker.upload(std::span<const T>(multiples)), 1, block.cols),
                   part(block, rider, 0, 1, block.cols));
      },
      update(records.tile));
  const Tile<T> after = scratch_like(rows, rows.owner());
  take_steps(priority, records, {{rows}}, after);
  download_tile(part(after, 0, rider, after.rows, 1), conjugate_result, first);
}
TESSERA_INSTANTIATE(carry_lower_rider);

}  // namespace tessera::detail

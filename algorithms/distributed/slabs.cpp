#include "algorithms/distributed/slabs.hpp"

#include <numeric>

namespace tessera::detail {

std::vector<ColumnRange> plan_slabs(const Machine& machine, const std::vector<double>& column_bytes) {
  const Index columns = std::ssize(column_bytes);
  const auto bytes = [&](Index j) { return column_bytes[static_cast<std::size_t>(j)]; };
  const double room = volume(machine.gpu_memory, machine.gpus_per_rank, machine.grid_size());
  if (room == 0 || std::accumulate(column_bytes.begin(), column_bytes.end(), 0.0) <= room)
    return {{0, columns}};

  // So many GPUs take the columns in turn, and each of them needs the columns that stream past: the one in
  // use, the one that is being fetched, and the last one, which is no older than some tiles of the slab.
  const Index period = machine.grid.cols * machine.gpus_per_rank;
  constexpr double streaming_columns = 3;
  std::vector<ColumnRange> slabs;
  for (Index first = 0, end = 0; first < columns; first = end) {
    double left = room - streaming_columns * static_cast<double>(period) * bytes(first);
    for (; end < columns && bytes(end) <= left; ++end) left -= bytes(end);
    if (end < columns) end = std::min(columns, first + std::max<Index>((end - first) / period, 1) * period);
    slabs.push_back({first, end});
  }
  return slabs;
}

}  // namespace tessera::detail

#include "tessera/layout.hpp"

#include <fmt/core.h>

#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

namespace {

BlockCyclic block_cyclic_of(const tessera_layout& given) {
  BlockCyclic blocks{.block_rows = given.block_rows,
                     .block_cols = given.block_cols,
                     .grid = {given.grid_rows, given.grid_cols},
                     .source_row = given.source_row,
                     .source_col = given.source_col,
                     .offset = {given.offset_row, given.offset_col},
                     .grid_order = given.grid_order == 0 ? Order::row_major : order_of(given.grid_order)};
  if (given.ranks != nullptr && given.grid_rows > 0 && given.grid_cols > 0)
    blocks.ranks.assign(given.ranks, given.ranks + (Index{given.grid_rows} * given.grid_cols));
  return blocks;
}

decltype(Layout::distribution) distribution_of(const tessera_layout& given) {
  switch (given.distribution) {
    case 0:
    case TESSERA_REPLICATED: return Replicated{};
    case TESSERA_ON_RANK: return OnRank{given.rank};
    case TESSERA_BLOCK_CYCLIC: return block_cyclic_of(given);
    default: refuse_enumerator(given.distribution, "tessera_distribution");
  }
}

// A forgotten distribution would pass for the replicated one.
void require_no_stray_members(const tessera_layout& given) {
  require(given.rank == 0 || given.distribution == TESSERA_ON_RANK, "the layout's rank",
          "needs the distribution TESSERA_ON_RANK");
  const std::initializer_list<Index> of_blocks{given.block_rows, given.block_cols, given.grid_rows,
                                               given.grid_cols,  given.source_row, given.source_col,
                                               given.offset_row, given.offset_col, given.grid_order};
  const bool has_blocks =
      given.ranks != nullptr || std::ranges::any_of(of_blocks, [](Index member) { return member != 0; });
  require(!has_blocks || given.distribution == TESSERA_BLOCK_CYCLIC, "a layout's blocks, grid and offset",
          "need the distribution TESSERA_BLOCK_CYCLIC");
}

void require_room(const tessera_array& array, const Layout& layout, int rank, Index rows, Index cols) {
  const auto* const holder = std::get_if<OnRank>(&layout.distribution);
  if (holder != nullptr && holder->rank != rank) return;
  bool fits = array.rows == rows && array.cols == cols;
  if (const auto* const blocks = std::get_if<BlockCyclic>(&layout.distribution)) {
    rows = std::ssize(local_rows(*blocks, rank, blocks->offset.row + rows));
    cols = std::ssize(local_cols(*blocks, rank, blocks->offset.col + cols));
    fits = rows == 0 || cols == 0 || (array.rows >= rows && array.cols >= cols);
  }
  require(fits, "the array",
          fmt::format("is {} x {}, but must hold {} x {}", array.rows, array.cols, rows, cols));
}

template <Scalar T>
Layout layout_of(const tessera_layout* pointer, tessera_array local, const Matrix<T>& a) {
  const tessera_layout given = options_of(pointer);
  const tessera_array array = checked_array(local, precision_of<T>, "the array");
  Layout layout{.distribution = distribution_of(given),
                .triangle = given.triangle == 0 ? std::nullopt : std::optional(triangle_of(given.triangle)),
                .order = order_of(array.order),
                .leading_dimension = array.leading_dimension,
                .memory = enumerator(given.memory, "tessera_memory", TESSERA_MEMORY_HOST,
                                     {Memory::host, Memory::device}),
                .stream = static_cast<CUstream_st*>(given.stream)};
  require_no_stray_members(given);
  require_room(array, layout, a.context().rank(), a.rows(), a.cols());
  return layout;
}

tessera_status list_local(decltype(local_rows) list, const tessera_layout* layout, int rank, Index length,
                          int64_t* count, int64_t* indices) {
  return guarded([&] {
    const tessera_layout given = options_of(layout);
    require(given.distribution == TESSERA_BLOCK_CYCLIC, "the layout", "must be block-cyclic");
    const std::vector<Index> held = list(block_cyclic_of(given), rank, length);
    pointee(count, "the count") = std::ssize(held);
    if (indices != nullptr) std::ranges::copy(held, indices);
  });
}

}  // namespace

tessera_status tessera_copy_in(tessera_array local, const tessera_layout* layout, tessera_matrix* a) {
  return collective(a, "the matrix", [&]<Scalar T>(Matrix<T>& matrix, Call& call) {
    call(copy_in<T>, static_cast<const T*>(local.data), layout_of(layout, local, matrix), matrix);
  });
}

tessera_status tessera_copy_out(const tessera_matrix* a, tessera_array local, const tessera_layout* layout) {
  return collective(a, "the matrix", [&]<Scalar T>(const Matrix<T>& matrix, Call& call) {
    call(copy_out<T>, matrix, static_cast<T*>(local.data), layout_of(layout, local, matrix));
  });
}

tessera_status tessera_local_rows(const tessera_layout* layout, int rank, int64_t rows, int64_t* count,
                                  int64_t* indices) {
  return list_local(local_rows, layout, rank, rows, count, indices);
}

tessera_status tessera_local_cols(const tessera_layout* layout, int rank, int64_t cols, int64_t* count,
                                  int64_t* indices) {
  return list_local(local_cols, layout, rank, cols, count, indices);
}

tessera_status tessera_gpus_of(const tessera_context* context, int* count, int* ids) {
  return guarded([&] {
    const std::vector<int> gpus = gpus_of(pointee(context, "the context").context);
    pointee(count, "the count") = static_cast<int>(gpus.size());
    if (ids != nullptr) std::ranges::copy(gpus, ids);
  });
}

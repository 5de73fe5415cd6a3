#include "tessera/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "algorithms/distributed/redistribute.hpp"
#include "api/call.hpp"
#include "api/same_values.hpp"
#include "runtime/graph/status.hpp"
#include "runtime/memory/caller_memory.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {
namespace detail {
namespace {

// Far beyond any matrix, and small enough that the arithmetic of blocks cannot overflow.
constexpr Index largest_offset = Index{1} << 40;

// A whole matrix on one rank, or on each, is a single block.
BlockCyclic as_block_cyclic(const Layout& layout) {
  if (const auto* given = std::get_if<BlockCyclic>(&layout.distribution)) return *given;
  BlockCyclic whole{.block_rows = 1, .block_cols = 1, .grid = {1, 1}};
  if (const auto* holder = std::get_if<OnRank>(&layout.distribution)) whole.ranks = {holder->rank};
  return whole;
}

Index place_count(const BlockCyclic& given) { return Index{given.grid.rows} * given.grid.cols; }

void require_valid(const BlockCyclic& given) {
  const auto [rows, cols] = given.grid;
  require(std::min(given.block_rows, given.block_cols) > 0,
          fmt::format("blocks cannot be {} x {}", given.block_rows, given.block_cols));
  require(std::min(rows, cols) > 0, fmt::format("a grid cannot be {}x{}", rows, cols));
  require(
      given.source_row >= 0 && given.source_row < rows && given.source_col >= 0 && given.source_col < cols,
      fmt::format("the source ({}, {}) is no place of a {}x{} grid", given.source_row, given.source_col, rows,
                  cols));
  const auto [least, most] = std::minmax(given.offset.row, given.offset.col);
  require(least >= 0 && most <= largest_offset,
          fmt::format("an offset cannot be ({}, {})", given.offset.row, given.offset.col));
  require(given.ranks.empty() || std::ssize(given.ranks) == place_count(given),
          fmt::format("a {}x{} grid needs {} ranks, but {} are named", rows, cols, place_count(given),
                      given.ranks.size()));
  require(std::set(given.ranks.begin(), given.ranks.end()).size() == given.ranks.size(),
          "a rank is named for two places of the grid");
}

void require_ranks_exist(const BlockCyclic& given, int ranks) {
  require(place_count(given) <= ranks, fmt::format("a {}x{} grid needs more ranks than the context's {}",
                                                   given.grid.rows, given.grid.cols, ranks));
  for (const int rank : given.ranks) {
    require(rank >= 0 && rank < ranks,
            fmt::format("the layout names rank {}, but the context's are 0 to {}", rank, ranks - 1));
  }
}

std::vector<BlockCyclicRange> distribute_lines(Index block, int places, int source, Index start,
                                               Index length) {
  std::vector<BlockCyclicRange> lines;
  lines.reserve(static_cast<std::size_t>(places));
  for (int place = 0; place < places; ++place)
    lines.emplace_back(block, places, (place - source + places) % places, start, length);
  return lines;
}

LocalLayout local_layout_of(const BlockCyclic& given, Position offset, Index rows, Index cols) {
  const Grid grid = given.grid;
  LocalLayout local{distribute_lines(given.block_rows, grid.rows, given.source_row, offset.row, rows),
                    distribute_lines(given.block_cols, grid.cols, given.source_col, offset.col, cols),
                    {}};
  for (int p = 0; p < grid.rows; ++p) {
    for (int q = 0; q < grid.cols; ++q) {
      const int turn = given.grid_order == Order::row_major ? p * grid.cols + q : q * grid.rows + p;
      local.ranks.push_back(given.ranks.empty() ? turn : given.ranks[static_cast<std::size_t>(turn)]);
    }
  }
  return local;
}

struct LocalLines {
  BlockCyclicRange rows{1, 1, 0, 0, 0};
  BlockCyclicRange cols{1, 1, 0, 0, 0};
};

LocalLines lines_on(int rank, const LocalLayout& local) {
  const auto found = std::ranges::find(local.ranks, rank);
  if (found == local.ranks.end() && !local.ranks.empty()) return {};
  const auto place = static_cast<std::size_t>(found - local.ranks.begin());
  return {local.rows[place / local.cols.size()], local.cols[place % local.cols.size()]};
}

std::vector<Index> listed(const BlockCyclicRange& lines) {
  std::vector<Index> list;
  list.reserve(static_cast<std::size_t>(lines.count()));
  for (Index k = 0; k < lines.count(); ++k) list.push_back(lines[k]);
  return list;
}

LocalLines leading_lines_on(int rank, const BlockCyclic& given, Index rows, Index cols) {
  require_valid(given);
  require(std::min(rows, cols) >= 0, "a matrix's sizes cannot be negative");
  return lines_on(rank, local_layout_of(given, {}, rows, cols));
}

Agreed same_layout(const Layout& layout) {
  const BlockCyclic given = as_block_cyclic(layout);
  Digest digest;
  digest.add(layout.distribution.index(), layout.triangle ? static_cast<int>(*layout.triangle) : -1,
             layout.memory);
  digest.add(given.block_rows, given.block_cols, given.grid, given.source_row, given.source_col, given.offset,
             given.grid_order);
  return {digest.add_all<int>(given.ranks), "the layout's distribution, triangle or memory"};
}

LocalLayout checked_local_layout(const Graph& graph, const Layout& layout, const Region& a) {
  const BlockCyclic given = as_block_cyclic(layout);
  require_valid(given);
  require_ranks_exist(given, graph.machine().ranks());
  require(layout.memory == Memory::host || graph.machine().on_gpu, "device memory needs a context on GPUs");
  LocalLayout local = local_layout_of(given, given.offset, a.rows, a.cols);
  if (std::holds_alternative<Replicated>(layout.distribution)) local.ranks.clear();
  return local;
}

// Checks this rank's array, and waits until it may be used. Not collective.
template <class Element>
CallerArray<Element> own_array(const Machine& machine, Element* data, const Layout& layout,
                               const LocalLines& held) {
  CallerArray<Element> array{{}, layout.memory};
  if (held.rows.count() == 0 || held.cols.count() == 0) return array;
  const bool by_rows = layout.order == Order::row_major;
  const BlockCyclicRange& leading = by_rows ? held.cols : held.rows;
  const Index least = leading.first() + leading.count();
  const Index given = layout.leading_dimension;
  require(given == 0 || given >= least,
          fmt::format("the leading dimension is {}, but must be at least {}", given, least));
  require(data != nullptr, "the array is a null pointer");
  array.entries = {{.origin = {}, .transposed = by_rows}, data, given == 0 ? least : given};
  array.gpu = gpu_that_holds(machine, data, layout.memory);
  if (layout.memory == Memory::device) wait_for_stream(machine, array.gpu, layout.stream);
  return array;
}

// The same on all ranks, which share the first complaint. A dry run has no arrays.
template <class Element>
CallerArray<Element> checked_array(Graph& graph, Element* data, const Layout& layout,
                                   const LocalLayout& local) {
  const int rank = graph.comm().rank();
  CallerArray<Element> array{{}, layout.memory};
  if (graph.machine().is_model()) return array;
  fail_together(graph.comm(), [&] {
    try {
      array = own_array(graph.machine(), data, layout, lines_on(rank, local));
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("on rank {}, {}", rank, error.what()));
    }
  });
  return array;
}

Band band_of(const Layout& layout) { return layout.triangle ? Band::of(*layout.triangle) : Band::all(); }

}  // namespace
}  // namespace detail

template <Scalar T>
void copy_in(const std::type_identity_t<T>* data, const Layout& layout, Matrix<T>& a) {
  detail::collective(a.context(), "copy_in", {detail::same(a), detail::same_layout(layout)}, [&] {
    const detail::TileView<T> tiles = detail::view(a);
    const detail::LocalLayout local = detail::checked_local_layout(tiles.graph(), layout, tiles);
    const auto array = detail::checked_array(tiles.graph(), data, layout, local);
    if (std::holds_alternative<Replicated>(layout.distribution))
      require_same_arrays(tiles.graph(), "copy_in of a replicated array", array, tiles,
                          detail::band_of(layout));
    distribute(array, local, tiles, detail::band_of(layout));
  });
}
TESSERA_INSTANTIATE(copy_in);

template <Scalar T>
void copy_out(const Matrix<T>& a, std::type_identity_t<T>* data, const Layout& layout) {
  detail::collective(a.context(), "copy_out", {detail::same(a), detail::same_layout(layout)}, [&] {
    const detail::TileView<T> tiles = detail::view(a);
    const detail::LocalLayout local = detail::checked_local_layout(tiles.graph(), layout, tiles);
    hand_back(tiles, detail::band_of(layout), local,
              detail::checked_array(tiles.graph(), data, layout, local));
  });
}
TESSERA_INSTANTIATE(copy_out);

std::vector<Index> local_rows(const BlockCyclic& distribution, int rank, Index rows) {
  return detail::listed(detail::leading_lines_on(rank, distribution, rows, 0).rows);
}

std::vector<Index> local_cols(const BlockCyclic& distribution, int rank, Index cols) {
  return detail::listed(detail::leading_lines_on(rank, distribution, 0, cols).cols);
}

std::vector<int> gpus_of(const Context& context) {
  const detail::Machine& machine = detail::Internals::graph(context).machine();
  std::vector<int> ids;
  if (!machine.on_gpu || !machine.workers) return ids;
  for (const detail::Gpu& gpu : machine.workers->placement().gpus) ids.push_back(gpu.id);
  return ids;
}

}  // namespace tessera

// A tile, and the operands through which tasks use it.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/graph/graph.hpp"
#include "tiles/block.hpp"
#include "tiles/region.hpp"

namespace tessera::detail {

// A region on a column-major data handle, wherever that lives. Copies refer to the same entries.
template <class T>
struct Tile : Region {
  std::shared_ptr<DataHandle> data;
  Index ld = 0;

  [[nodiscard]] Graph& graph() const { return *data->graph; }
  [[nodiscard]] Owner owner() const { return data->owner; }
  [[nodiscard]] bool is_blank() const { return data->is_blank(); }
  [[nodiscard]] bool is_whole() const { return bytes() == data->bytes; }
  [[nodiscard]] Index bytes() const { return rows * cols * Index{sizeof(T)}; }

  // Ranks and GPUs keep a tile that they were sent until this, or until the call ends.
  void release_remote_copies() const { graph().replicas().release(*data); }
};

template <class T>
using TileList = std::vector<Tile<T>>;

// A blank tile outside any matrix. Its memory goes when the last copy of it and its last task have.
template <class T>
Tile<T> scratch_tile(Graph& graph, Owner owner, Index rows, Index cols) {
  const Index bytes = rows * cols * Index{sizeof(T)};
  // Few distinct capacities let freed GPU memory be reused. A very large tile can spare less.
  constexpr Index grain = Index{32} << 20;
  const Index capacity = bytes > grain ? (bytes + grain - 1) / grain * grain
                                       : static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(bytes)));
  return {{{}, rows, cols}, std::make_shared<DataHandle>(graph, owner, bytes, capacity), rows};
}

// With another's shape and orientation, so that BLAS can do to it whatever it can do to that one.
template <class T>
Tile<T> scratch_like(const Tile<T>& other, Owner owner) {
  Tile<T> tile = other.transposed ? transpose(scratch_tile<T>(other.graph(), owner, other.cols, other.rows))
                                  : scratch_tile<T>(other.graph(), owner, other.rows, other.cols);
  tile.conjugated = other.conjugated;
  return tile;
}

// The body gets a Block<Element>.
template <class Element>
struct TileOperand {
  Access access;
  Block<Element> block;

  void declare(std::vector<Access>& accesses) const { accesses.push_back(access); }

  [[nodiscard]] Block<Element> at(void* address) const {
    Block<Element> bound = block;
    bound.base = static_cast<Element*>(address);
    return bound;
  }

  [[nodiscard]] auto binder() const {
    return [self = *this](void* const*& addresses) { return self.at(*addresses++); };
  }
};

template <class T>
TileOperand<const T> read(const Tile<T>& tile) {
  return {{tile.data.get(), Mode::read, tile.bytes()}, {static_cast<const Region&>(tile), nullptr, tile.ld}};
}

template <class T>
TileOperand<T> update(const Tile<T>& tile) {
  return {{tile.data.get(), Mode::update, tile.bytes()},
          {static_cast<const Region&>(tile), nullptr, tile.ld}};
}

// For a body that sets every entry and reads none.
template <class T>
TileOperand<T> write(const Tile<T>& tile) {
  TileOperand<T> operand = update(tile);
  if (tile.is_whole()) operand.access.mode = Mode::write;
  return operand;
}

template <class T>
TileOperand<T> write_if(bool overwrites, const Tile<T>& tile) {
  return overwrites ? write(tile) : update(tile);
}

// For a body that must itself keep to the mode.
template <class T>
TileOperand<T> with_mode(Mode mode, const Tile<T>& tile) {
  TileOperand<T> operand = write_if(mode == Mode::write, tile);
  if (mode == Mode::read) operand.access.mode = mode;
  return operand;
}

// The body gets a std::vector<Block<Element>>.
template <class Element>
struct TileListOperand {
  std::vector<TileOperand<Element>> operands;

  void declare(std::vector<Access>& accesses) const {
    for (const auto& operand : operands) operand.declare(accesses);
  }

  [[nodiscard]] auto binder() const {
    return [list = operands](void* const*& addresses) {
      std::vector<Block<Element>> blocks;
      blocks.reserve(list.size());
      for (const auto& operand : list) blocks.push_back(operand.at(*addresses++));
      return blocks;
    };
  }
};

template <class T, class Element>
TileListOperand<Element> each(TileOperand<Element> (*use)(const Tile<T>&),
                              const std::vector<Tile<T>>& tiles) {
  TileListOperand<Element> list;
  list.operands.reserve(tiles.size());
  for (const Tile<T>& tile : tiles) list.operands.push_back(use(tile));
  return list;
}

template <class T>
TileListOperand<const T> read(const std::vector<Tile<T>>& tiles) {
  return each<T, const T>(read, tiles);
}

template <class T>
TileListOperand<T> update(const std::vector<Tile<T>>& tiles) {
  return each<T, T>(update, tiles);
}

template <class T>
TileListOperand<T> write(const std::vector<Tile<T>>& tiles) {
  return each<T, T>(write, tiles);
}

}  // namespace tessera::detail

#pragma once

#include <type_traits>

#include "tiles/region.hpp"

namespace tessera::detail {

// A column-major array in the memory of the device that a task runs on.
template <class T>
struct Block : Region {
  T* base = nullptr;
  Index ld = 0;

  [[nodiscard]] T* data() const { return base + origin.row + origin.col * ld; }

  // NOLINTNEXTLINE(*-explicit-*): converts as T* does to const T*
  operator Block<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {static_cast<const Region&>(*this), base, ld};
  }
};

// A parameter that is only read. It plays no part in deduction, so a writable block will do.
template <class T>
using Input = std::type_identity_t<Block<const T>>;

template <class T>
Block<T> block_at(T* data, Index rows, Index cols) {
  return {{{}, rows, cols}, data, rows > 0 ? rows : 1};
}

// Uninitialized, and lasts until the task ends.
template <class T, class Worker>
Block<T> scratch_block(Worker& worker, Index rows, Index cols) {
  return block_at(worker.template scratch<T>(rows * cols), rows, cols);
}

// The diagonal as a row.
template <class T>
Block<T> diagonal_of(const Block<T>& a) {
  return {{{}, 1, square(a).rows, false, a.conjugated}, a.data(), a.ld + 1};
}

}  // namespace tessera::detail

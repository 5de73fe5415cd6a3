// Rank 0 opens and publishes files. These calls tell the ranks what one of them has found.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>

#include "tessera/context.hpp"

namespace tessera::io {

/// Runs `work` on rank 0. If it throws an Error, or runs out of memory, every rank throws the same Error.
void on_first_rank(const Context& context, const std::function<void()>& work);

/// The same for work on every rank. The first rank's failure counts.
void on_every_rank(const Context& context, const std::function<void()>& work);

/// On all ranks that own tiles.
[[nodiscard]] bool holds_on_grid(const Context& context, bool condition);

void broadcast_bytes(const Context& context, std::span<std::byte> bytes, int root);

template <class T>
  requires std::is_trivially_copyable_v<T>
void broadcast(const Context& context, T& value, int root = 0) {
  broadcast_bytes(context, std::as_writable_bytes(std::span(&value, 1)), root);
}

/// For a vector or a string, which takes the root's size.
template <class Sequence>
void broadcast_sequence(const Context& context, Sequence& values, int root = 0) {
  std::size_t size = values.size();
  broadcast(context, size, root);
  values.resize(size);
  broadcast_bytes(context, std::as_writable_bytes(std::span(values)), root);
}

}  // namespace tessera::io

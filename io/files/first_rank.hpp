// Only rank 0 touches files. These calls tell the other ranks what it found.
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

void broadcast_bytes(const Context& context, std::span<std::byte> bytes);

template <class T>
  requires std::is_trivially_copyable_v<T>
void broadcast(const Context& context, T& value) {
  broadcast_bytes(context, std::as_writable_bytes(std::span(&value, 1)));
}

/// For a vector or a string, which takes rank 0's size.
template <class Sequence>
void broadcast_sequence(const Context& context, Sequence& values) {
  std::size_t size = values.size();
  broadcast(context, size);
  values.resize(size);
  broadcast_bytes(context, std::as_writable_bytes(std::span(values)));
}

}  // namespace tessera::io

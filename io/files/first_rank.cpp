#include "io/files/first_rank.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <string>

#include "tessera/error.hpp"

namespace tessera::io {

void on_first_rank(const Context& context, const std::function<void()>& work) {
  on_every_rank(context, [&] {
    if (context.rank() == 0) work();
  });
}

void on_every_rank(const Context& context, const std::function<void()>& work) {
  struct {
    std::optional<ErrorKind> kind;
    std::optional<Index> index;
  } failure;
  std::string message;
  try {
    work();
  } catch (const Error& error) {
    failure = {error.kind(), error.index()};
    message = error.what();
  } catch (const std::bad_alloc&) {
    failure.kind = ErrorKind::out_of_memory;
    message = "rank " + std::to_string(context.rank()) + " ran out of memory for a file's contents";
  }
  const auto first =
      static_cast<int>(context.least_over_ranks(failure.kind ? context.rank() : context.ranks()));
  if (first == context.ranks()) return;
  broadcast(context, failure, first);
  broadcast_sequence(context, message, first);
  throw Error(failure.kind.value_or(ErrorKind::output), message, failure.index);
}

bool holds_on_grid(const Context& context, bool condition) {
  const bool owns_tiles = std::ranges::count(context.grid_ranks(), context.rank()) > 0;
  return context.least_over_ranks(condition || !owns_tiles ? 1 : 0) == 1;
}

void broadcast_bytes(const Context& context, std::span<std::byte> bytes, int root) {
  constexpr std::size_t longest_message = std::size_t{1} << 30;
  for (std::size_t sent = 0; sent < bytes.size(); sent += longest_message) {
    const auto count = static_cast<int>(std::min(longest_message, bytes.size() - sent));
    MPI_Bcast(&bytes[sent], count, MPI_BYTE, root, context.communicator());
  }
}

}  // namespace tessera::io

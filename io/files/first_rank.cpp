#include "io/files/first_rank.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <string>

#include "tessera/error.hpp"

namespace tessera::io {

void on_first_rank(const Context& context, const std::function<void()>& work) {
  struct {
    std::optional<ErrorKind> kind;
    std::optional<Index> index;
  } failure;
  std::string message;
  try {
    if (context.rank() == 0) work();
  } catch (const Error& error) {
    failure = {error.kind(), error.index()};
    message = error.what();
  } catch (const std::bad_alloc&) {
    failure.kind = ErrorKind::out_of_memory;
    message = "rank 0 ran out of memory for a file's contents";
  }
  broadcast(context, failure);
  if (!failure.kind) return;
  broadcast_sequence(context, message);
  throw Error(*failure.kind, message, failure.index);
}

void broadcast_bytes(const Context& context, std::span<std::byte> bytes) {
  constexpr std::size_t longest_message = std::size_t{1} << 30;
  for (std::size_t sent = 0; sent < bytes.size(); sent += longest_message) {
    const auto count = static_cast<int>(std::min(longest_message, bytes.size() - sent));
    MPI_Bcast(&bytes[sent], count, MPI_BYTE, 0, context.communicator());
  }
}

}  // namespace tessera::io

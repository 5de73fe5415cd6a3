#include "runtime/graph/status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <sstream>
#include <string>
#include <utility>

namespace tessera::detail {
namespace {

PlacedError current_exception_as_error(Index order) {
  try {
    throw;
  } catch (const PlacedError& error) {
    return error;
  } catch (const Error& error) {
    return {error, {order}};
  } catch (const std::bad_alloc&) {
    return {{ErrorKind::out_of_memory, "a task ran out of host memory"}, {order}};
  } catch (const std::exception& error) {
    return {{ErrorKind::callback, error.what()}, {order}};
  } catch (...) {
    return {{ErrorKind::callback, "a callback threw something that is not a std::exception"}, {order}};
  }
}

std::string encode(const PlacedError& error) {
  return fmt::format("{} {} {} {} {}", error.precedence.order, error.precedence.position,
                     static_cast<int>(error.kind()), error.index().value_or(-1), error.what());
}

PlacedError decode(const std::string& text) {
  std::istringstream stream(text);
  Precedence precedence;
  int kind = 0;
  Index index = 0;
  std::string message;
  stream >> precedence.order >> precedence.position >> kind >> index;
  std::getline(stream.ignore(), message, '\0');
  return {{static_cast<ErrorKind>(kind), message, index < 0 ? std::nullopt : std::optional(index)},
          precedence};
}

void keep_first(std::optional<PlacedError>& first, const PlacedError& candidate) {
  if (!first || candidate.precedence < first->precedence) first = candidate;
}

}  // namespace

void Status::skip_after(Index order) {
  const std::scoped_lock lock(mutex_);
  last_to_run_ = std::min(last_to_run_.load(), order);
}

void Status::record_current_exception(Index order) {
  skip_after(order);
  const std::scoped_lock lock(mutex_);
  keep_first(first_, current_exception_as_error(order));
}

void Status::clear() {
  last_to_run_ = no_failure;
  first_.reset();
}

std::optional<Error> Status::take_first(const Communicator& comm) {
  const std::optional<PlacedError> mine = first_;
  clear();
  if (comm.reduce(Reduction::max, mine ? 1 : 0) == 0) return std::nullopt;
  std::optional<PlacedError> first;
  for (const std::string& text : comm.exchange(mine ? encode(*mine) : "")) {
    if (!text.empty()) keep_first(first, decode(text));
  }
  return first;
}

void fail_together(const Communicator& comm, const std::function<void()>& action) {
  Status status;
  status.attempt(0, action);
  if (const std::optional<Error> error = status.take_first(comm)) throw Error(*error);
}

}  // namespace tessera::detail

#include "interfaces/c/call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <string>
#include <thread>

namespace tessera::c {
namespace {

// Of a fixed size, so that recording a failure cannot fail, and it can be sent as it is.
struct Failure {
  Index index = 0;
  std::array<char, 1024> message{};
};

thread_local Failure last_failure;

Failure failure_of(const char* message, Index index) {
  Failure failure{index};
  std::snprintf(failure.message.data(), failure.message.size(), "%s", message);
  return failure;
}

// Some rank's failure, which all ranks now know.
struct SharedFailure : std::runtime_error {
  SharedFailure(tessera_status of_call, const std::string& message)
      : std::runtime_error(message), status(of_call) {}
  tessera_status status;
};

// The statuses from 1 on.
constexpr std::array error_kinds{
    ErrorKind::invalid_argument, ErrorKind::invalid_input, ErrorKind::not_positive_definite,
    ErrorKind::singular,         ErrorKind::zero_pivot,    ErrorKind::no_convergence,
    ErrorKind::overflow,         ErrorKind::out_of_memory, ErrorKind::device,
    ErrorKind::callback};
static_assert(error_kinds.size() + 1 == TESSERA_ERROR_INTERNAL);

tessera_status status_of(ErrorKind kind) {
  if (kind == ErrorKind::output) return TESSERA_ERROR_OUTPUT;
  return static_cast<tessera_status>(std::ranges::find(error_kinds, kind) - error_kinds.begin() + 1);
}

}  // namespace

tessera_status record_current_exception() noexcept {
  constexpr const char* no_memory = "there is not enough host memory";
  try {
    throw;
  } catch (const Error& error) {
    last_failure = failure_of(error.what(), error.index().value_or(0));
    return status_of(error.kind());
  } catch (const SharedFailure& failure) {
    return tessera_set_error(failure.status, failure.what());
  } catch (const std::bad_alloc&) {
    return tessera_set_error(TESSERA_ERROR_OUT_OF_MEMORY, no_memory);
  } catch (const std::length_error&) {
    return tessera_set_error(TESSERA_ERROR_OUT_OF_MEMORY, no_memory);
  } catch (const std::exception& error) {
    return tessera_set_error(TESSERA_ERROR_INTERNAL, error.what());
  } catch (...) {
    return tessera_set_error(TESSERA_ERROR_INTERNAL, "an unknown exception was thrown");
  }
}

bool mpi_is_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

Call::Call(const Context& context) : comm_(MPI_COMM_NULL), context_(&context) {
  require_callable();
  if (mpi_is_running()) comm_ = context.communicator();
}

Index Call::least_over_ranks(MPI_Comm comm, Index value) const {
  if (context_ != nullptr) return context_->least_over_ranks(value);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MIN, comm, &request);
  // A blocking call would spin, on a core that a late rank may share.
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;)
    std::this_thread::yield();
  return value;
}

void Call::compare_notes(tessera_status own) {
  MPI_Comm comm = std::exchange(comm_, MPI_COMM_NULL);
  if (comm == MPI_COMM_NULL) return;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const auto first_to_complain =
      static_cast<int>(least_over_ranks(comm, own == TESSERA_SUCCESS ? ranks : rank));
  if (first_to_complain == ranks || ranks == 1) return;

  const Index all_complain = least_over_ranks(comm, own == TESSERA_SUCCESS ? 0 : 1);
  MPI_Bcast(&own, 1, MPI_INT, first_to_complain, comm);
  MPI_Bcast(&last_failure, sizeof last_failure, MPI_BYTE, first_to_complain, comm);
  const std::string place = all_complain == 1 ? "" : fmt::format("on rank {}, ", first_to_complain);
  throw SharedFailure(own, place + last_failure.message.data());
}

}  // namespace tessera::c

using namespace tessera::c;

const char* tessera_status_name(tessera_status status) {
  if (status == TESSERA_SUCCESS) return "success";
  if (status == TESSERA_ERROR_INTERNAL) return "internal";
  if (status == TESSERA_ERROR_OUTPUT) return name(ErrorKind::output).data();
  if (status < 0 || status > TESSERA_ERROR_INTERNAL) return "unknown";
  return name(error_kinds[static_cast<std::size_t>(status - 1)]).data();
}

const char* tessera_error_message() { return last_failure.message.data(); }

int64_t tessera_error_index() { return last_failure.index; }

tessera_status tessera_set_error(tessera_status status, const char* message) {
  last_failure = failure_of(message == nullptr ? "" : message, 0);
  return status;
}

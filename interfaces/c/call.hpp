// What every C function does around its C++ call: exceptions become statuses, the same on every rank.
#pragma once

#include <functional>
#include <utility>

#include "tessera/context.hpp"
#include "tessera/error.hpp"
#include "tessera/tessera.h"

namespace tessera::c {

[[nodiscard]] bool mpi_is_running();

// Inside a handler: keeps the exception as this thread's last failure.
tessera_status record_current_exception() noexcept;

template <class Body>
tessera_status guarded(const Body& body) noexcept {
  try {
    body();
    return TESSERA_SUCCESS;
  } catch (...) {
    return record_current_exception();
  }
}

// A collective call first converts its arguments. Should that fail on some ranks alone, the others would wait
// for them in the C++ call, so all ranks compare notes before they make it.
class Call {
 public:
  // With MPI_COMM_NULL there is nobody to tell.
  explicit Call(MPI_Comm comm) : comm_(comm) {}
  explicit Call(const Context& context);

  // Says that this rank's arguments are good, and throws if another's are not.
  void begin() { compare_notes(TESSERA_SUCCESS); }

  // The same, for arguments that are converted in place.
  template <class Function, class... Arguments>
  decltype(auto) operator()(Function&& function, Arguments&&... arguments) {
    begin();
    return std::invoke(std::forward<Function>(function), std::forward<Arguments>(arguments)...);
  }

  template <class Body>
  void run(const Body& body) {
    try {
      body();
    } catch (...) {
      compare_notes(record_current_exception());
      throw;
    }
  }

 private:
  // Does nothing the second time. Throws the failure of the first rank that has one.
  void compare_notes(tessera_status own);
  [[nodiscard]] Index least_over_ranks(MPI_Comm comm, Index value) const;

  MPI_Comm comm_;
  const Context* context_ = nullptr;
};

}  // namespace tessera::c

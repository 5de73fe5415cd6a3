// How Python calls the C API: without the GIL, one thread at a time, and with exceptions for statuses.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <utility>

#include "tessera/tessera.h"

namespace tessera::python {

namespace nb = nanobind;

// Raises the Python exception that stands for a failure.
void call(const std::function<tessera_status()>& work);

template <class Function, class... Arguments>
void call(Function* function, Arguments&&... arguments) {
  call([&] { return function(arguments...); });
}

// For a function whose last parameter takes the result.
template <class Result, class Function, class... Arguments>
Result result_of(Function* function, Arguments&&... arguments) {
  Result result{};
  call(function, arguments..., &result);
  return result;
}

// Runs Python code from within a call, on any thread, and returns whether it raised. The call raises the
// same.
bool fails_in_python(const std::function<void()>& work) noexcept;

// The collector may strike in a callback, or while another thread is in a call. Then this waits for the
// call's end, and its caller does not.
void destroy_between_calls(std::function<void()> destroy);

template <class T, void (*destroy)(T*)>
class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  Handle& operator=(Handle&&) = delete;
  ~Handle() { close(); }

  void close() {
    if (T* const pointer = std::exchange(pointer_, nullptr)) destroy_between_calls([=] { destroy(pointer); });
  }

  [[nodiscard]] bool is_open() const { return pointer_ != nullptr; }
  operator T*() const { return pointer_; }  // NOLINT(google-explicit-constructor): it stands for the pointer
  [[nodiscard]] T** place() { return &pointer_; }

 private:
  T* pointer_ = nullptr;
};

using Context = Handle<tessera_context, tessera_context_destroy>;
using Matrix = Handle<tessera_matrix, tessera_matrix_destroy>;
using Factors = Handle<tessera_factors, tessera_factors_destroy>;
using Structured = Handle<tessera_structured, tessera_structured_destroy>;
using StructuredFactors = Handle<tessera_structured_factors, tessera_structured_factors_destroy>;

// For a function whose last parameter takes a new handle.
template <class Made, class Function, class... Arguments>
Made make(Function* function, Arguments&&... arguments) {
  Made made;
  call(function, arguments..., made.place());
  return made;
}

void bind_contexts(nb::module_& core);
void bind_matrices(nb::module_& core);
void bind_dense(nb::module_& core);
void bind_structured(nb::module_& core);

}  // namespace tessera::python

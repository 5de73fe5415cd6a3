#include "interfaces/python/core/call.hpp"

#include <chrono>
#include <exception>
#include <mutex>
#include <vector>

namespace tessera::python {
namespace {

// All contexts of a process share their workers, and MPI need not allow two threads at once.
std::timed_mutex turn;
// A callback has the turn of its call, even on a worker. Tessera refuses what it may not do there.
thread_local bool in_callback = false;

// The GIL guards these two.
std::vector<std::function<void()>> garbage;
std::exception_ptr raised_in_callback;

void collect_garbage() {
  if (in_callback) return;
  const std::unique_lock lock(turn, std::try_to_lock);
  if (!lock) return;
  for (const auto& destroy : std::exchange(garbage, {})) destroy();
}

nb::object exception_for(tessera_status status) {
  switch (status) {
    case TESSERA_ERROR_INVALID_ARGUMENT:
    case TESSERA_ERROR_INVALID_INPUT: return nb::borrow(PyExc_ValueError);
    case TESSERA_ERROR_NOT_POSITIVE_DEFINITE:
    case TESSERA_ERROR_SINGULAR:
    case TESSERA_ERROR_ZERO_PIVOT:
    case TESSERA_ERROR_NO_CONVERGENCE:
    case TESSERA_ERROR_OVERFLOW: return nb::module_::import_("numpy.linalg").attr("LinAlgError");
    case TESSERA_ERROR_OUT_OF_MEMORY: return nb::borrow(PyExc_MemoryError);
    case TESSERA_ERROR_OUTPUT: return nb::borrow(PyExc_OSError);
    default: return nb::borrow(PyExc_RuntimeError);
  }
}

}  // namespace

void call(const std::function<tessera_status()>& work) {
  tessera_status status = TESSERA_SUCCESS;
  if (in_callback) {
    status = work();
  } else {
    std::unique_lock lock(turn, std::defer_lock);
    const auto work_if_free = [&] {
      const nb::gil_scoped_release released;
      if (lock.try_lock_for(std::chrono::milliseconds(100))) status = work();
      return lock.owns_lock();
    };
    while (!work_if_free()) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    const std::exception_ptr raised = std::exchange(raised_in_callback, nullptr);
    lock.unlock();
    collect_garbage();
    if (raised) std::rethrow_exception(raised);
  }
  if (status == TESSERA_SUCCESS) return;
  PyErr_Format(exception_for(status).ptr(), "%s", tessera_error_message());
  throw nb::python_error();
}

bool fails_in_python(const std::function<void()>& work) noexcept {
  const nb::gil_scoped_acquire acquired;
  in_callback = true;
  try {
    if (!raised_in_callback) work();
  } catch (...) {
    raised_in_callback = std::current_exception();
  }
  in_callback = false;
  return raised_in_callback != nullptr;
}

void destroy_between_calls(std::function<void()> destroy) {
  garbage.push_back(std::move(destroy));
  collect_garbage();
}

}  // namespace tessera::python

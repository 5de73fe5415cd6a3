// A handle holds a C++ object of any precision, and a call on it is a generic lambda that visits the object.
#pragma once

#include <complex>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include "interfaces/c/arguments.hpp"
#include "interfaces/c/call.hpp"
#include "tessera/dry_run.hpp"
#include "tessera/matrix.hpp"

namespace tessera::c {

template <template <Scalar> class... Kinds>
struct Handle {
  using Object = std::variant<Kinds<float>..., Kinds<double>..., Kinds<std::complex<float>>...,
                              Kinds<std::complex<double>>...>;
  Context context;
  std::optional<Object> object;
};

}  // namespace tessera::c

// NOLINTBEGIN(readability-identifier-naming): C's names
struct tessera_context {
  tessera::Context context;
  std::optional<tessera::DryRun> dry_run{};
};

struct tessera_matrix : tessera::c::Handle<tessera::Matrix> {};
// NOLINTEND(readability-identifier-naming)

namespace tessera::c {

template <class AnyHandle>
auto& object_of(AnyHandle* handle, std::string_view what) {
  auto& object = pointee(handle, what).object;
  if (object) return *object;
  throw Error(ErrorKind::invalid_argument,
              std::string(what) + " is empty: an earlier call took its entries, and should be given a clone");
}

// An operand beside the one that set the precision.
template <Scalar T, class MatrixHandle>
auto& matrix_of(MatrixHandle* handle, std::string_view what) {
  auto& object = object_of(handle, what);
  std::visit(
      [&]<Scalar Held>(const Matrix<Held>&) { require_precision(precision_of<Held>, precision_of<T>, what); },
      object);
  return std::get<Matrix<T>>(object);
}

// Leaves the handle empty.
template <Scalar T>
Matrix<T> take(tessera_matrix* handle) {
  Matrix<T> matrix = std::move(matrix_of<T>(handle, "the matrix"));
  handle->object.reset();
  return matrix;
}

template <Scalar T>
tessera_matrix* new_handle(Matrix<T> matrix) {
  return new tessera_matrix{{matrix.context(), std::move(matrix)}};
}

// Runs body(call) for a context, and body(object, call) for another handle.
template <class AnyHandle, class Body>
tessera_status collective(AnyHandle* handle, std::string_view what, const Body& body) {
  return guarded([&] {
    if (handle == nullptr) report_missed_call("it passed a null handle for " + std::string(what));
    Call call(pointee(handle, what).context);
    call.run([&] {
      if constexpr (std::same_as<AnyHandle, const tessera_context>) {
        body(call);
      } else {
        std::visit([&](auto& object) { body(object, call); }, object_of(handle, what));
      }
    });
  });
}

// Runs body(object), which needs no other rank.
template <class AnyHandle, class Body>
tessera_status local(AnyHandle* handle, std::string_view what, const Body& body) {
  return guarded([&] { std::visit(body, object_of(handle, what)); });
}

}  // namespace tessera::c

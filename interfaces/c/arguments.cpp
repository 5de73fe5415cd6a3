#include "interfaces/c/arguments.hpp"

#include <fmt/core.h>

#include "tessera/error.hpp"

namespace tessera::c {
namespace {

const char* precision_name(tessera_precision precision) {
  if (precision == 0) refuse_enumerator(precision, "tessera_precision");
  return enumerator(precision, "tessera_precision", TESSERA_FLOAT32,
                    {"float32", "float64", "complex64", "complex128"});
}

}  // namespace

void require(bool condition, std::string_view what, std::string_view complaint) {
  if (!condition) throw Error(ErrorKind::invalid_argument, fmt::format("{} {}", what, complaint));
}

void refuse_enumerator(int value, std::string_view type) {
  throw Error(ErrorKind::invalid_argument, fmt::format("{} is not a {}", value, type));
}

void require_length(Index given, Index needed, std::string_view what) {
  require(given == needed, what, fmt::format("has {} entries, but must have {}", given, needed));
}

Safeguards safeguards_of(tessera_safeguards safeguards) {
  return enumerator(safeguards, "tessera_safeguards", TESSERA_SAFEGUARDS_ON,
                    {Safeguards::on, Safeguards::off});
}

Method method_of(tessera_method method) {
  return enumerator(method, "tessera_method", TESSERA_METHOD_AUTO,
                    {Method::automatic, Method::schur, Method::fft, Method::pivoted, Method::lu,
                     Method::cholesky, Method::ldl, Method::qr, Method::svd});
}

tessera_method enumerator_of(Method method) { return TESSERA_METHOD_AUTO + static_cast<int>(method); }

void require_precision(tessera_precision given, tessera_precision needed, std::string_view what) {
  require(given == needed, what,
          fmt::format("is {}, but must be {}", precision_name(given), precision_name(needed)));
}

Op op_of(tessera_op op) {
  return enumerator(op, "tessera_op", TESSERA_OP_NONE, {Op::none, Op::transpose, Op::adjoint});
}

Triangle triangle_of(tessera_triangle triangle) {
  return enumerator(triangle, "tessera_triangle", TESSERA_LOWER, {Triangle::lower, Triangle::upper});
}

Side side_of(tessera_side side) {
  return enumerator(side, "tessera_side", TESSERA_LEFT, {Side::left, Side::right});
}

Symmetry symmetry_of(tessera_symmetry symmetry) {
  return enumerator(symmetry, "tessera_symmetry", TESSERA_HERMITIAN,
                    {Symmetry::hermitian, Symmetry::symmetric});
}

Device device_of(tessera_device device) {
  return enumerator(device, "tessera_device", TESSERA_DEVICE_AUTO,
                    {Device::automatic, Device::cpu, Device::gpu});
}

tessera_device enumerator_of(Device device) {
  return device == Device::gpu ? TESSERA_DEVICE_GPU : TESSERA_DEVICE_CPU;
}

Order order_of(tessera_order order) {
  return enumerator(order, "tessera_order", TESSERA_COLUMN_MAJOR, {Order::column_major, Order::row_major});
}

tessera_array checked_array(tessera_array array, tessera_precision precision, std::string_view what) {
  require_precision(array.precision, precision, what);
  require(array.rows >= 0 && array.cols >= 0, what, "has a negative size");
  require(array.data != nullptr || array.rows == 0 || array.cols == 0, what, "is a null pointer");
  const Index least = order_of(array.order) == Order::row_major ? array.cols : array.rows;
  if (array.leading_dimension == 0) array.leading_dimension = least;
  require(array.leading_dimension >= least, what,
          fmt::format("has a leading dimension of {}, but needs {}", array.leading_dimension, least));
  return array;
}

}  // namespace tessera::c

tessera_array tessera_column_major(tessera_precision precision, const void* data, int64_t rows, int64_t cols,
                                   int64_t leading_dimension) {
  return {precision, TESSERA_COLUMN_MAJOR, const_cast<void*>(data), rows, cols, leading_dimension};
}

tessera_array tessera_row_major(tessera_precision precision, const void* data, int64_t rows, int64_t cols,
                                int64_t leading_dimension) {
  return {precision, TESSERA_ROW_MAJOR, const_cast<void*>(data), rows, cols, leading_dimension};
}

tessera_array tessera_vector(tessera_precision precision, const void* data, int64_t length) {
  return tessera_column_major(precision, data, length, 1, 0);
}

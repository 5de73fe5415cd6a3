// From C's values to C++'s. Whatever does not fit throws `invalid_argument`; `what` names it.
#pragma once

#include <algorithm>
#include <complex>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tessera/layout.hpp"
#include "tessera/matrix.hpp"
#include "tessera/method.hpp"
#include "tessera/tessera.h"

namespace tessera::c {

// Throws "`what` `complaint`" unless the condition holds.
void require(bool condition, std::string_view what, std::string_view complaint);
[[noreturn]] void refuse_enumerator(int value, std::string_view type);
void require_length(Index given, Index needed, std::string_view what);

template <class T>
T& pointee(T* pointer, std::string_view what) {
  require(pointer != nullptr, what, "is a null pointer");
  return *pointer;
}

// For a result that the caller need not want.
template <class T>
void give(const std::type_identity_t<T>& value, T* place) {
  if (place != nullptr) *place = value;
}

// The caller's room for exactly `needed` results.
template <class T>
T* room_for(Index needed, T* place, Index given, std::string_view what) {
  require_length(given, needed, what);
  return needed == 0 ? place : &pointee(place, what);
}

template <class Options>
Options options_of(const Options* given) {
  const Options options = given == nullptr ? Options{} : *given;
  require(std::ranges::all_of(options.reserved, [](Index word) { return word == 0; }), "a reserved member",
          "is not 0: the struct was not initialized, or is meant for a later version of Tessera");
  return options;
}

// The enumerators of a C type count up from `first`.
template <class Enum>
Enum enumerator(int value, std::string_view type, int first, std::initializer_list<Enum> meanings) {
  const Index place = value == 0 ? 0 : Index{value} - first;
  if (place < 0 || place >= std::ssize(meanings)) refuse_enumerator(value, type);
  return meanings.begin()[place];
}

Op op_of(tessera_op op);
Triangle triangle_of(tessera_triangle triangle);
Side side_of(tessera_side side);
Symmetry symmetry_of(tessera_symmetry symmetry);
Safeguards safeguards_of(tessera_safeguards safeguards);

// For an option in which 0 means that none is named.
template <class Convert>
auto if_named(int value, const Convert& convert) {
  return value == 0 ? std::nullopt : std::optional(convert(value));
}

Order order_of(tessera_order order);
Device device_of(tessera_device device);
tessera_device enumerator_of(Device device);
Method method_of(tessera_method method);
tessera_method enumerator_of(Method method);

template <Scalar T>
inline constexpr tessera_precision precision_of =
    TESSERA_FLOAT32 + (std::same_as<Real<T>, double> ? 1 : 0) + (is_complex<T> ? 2 : 0);

// Calls body<T>().
template <class Body>
void in_precision(tessera_precision precision, const Body& body) {
  switch (precision) {
    case TESSERA_FLOAT32: return body.template operator()<float>();
    case TESSERA_FLOAT64: return body.template operator()<double>();
    case TESSERA_COMPLEX64: return body.template operator()<std::complex<float>>();
    case TESSERA_COMPLEX128: return body.template operator()<std::complex<double>>();
    default: refuse_enumerator(precision, "tessera_precision");
  }
}

void require_precision(tessera_precision given, tessera_precision needed, std::string_view what);

template <Scalar T>
T number_of(tessera_scalar value, std::string_view what) {
  if constexpr (is_complex<T>) {
    return {static_cast<Real<T>>(value.real), static_cast<Real<T>>(value.imag)};
  } else {
    require(value.imag == 0, what, "has an imaginary part, but the matrix is real");
    return static_cast<T>(value.real);
  }
}

template <Scalar T>
tessera_scalar scalar_of(T value) {
  return {std::real(value), std::imag(value)};
}

// Returns it with its leading dimension spelled out.
tessera_array checked_array(tessera_array array, tessera_precision precision, std::string_view what);

template <Scalar T>
HostArray<T> array_of(tessera_array given, std::string_view what) {
  const tessera_array array = checked_array(given, precision_of<T>, what);
  const auto describe = array.order == TESSERA_ROW_MAJOR ? row_major<T> : column_major<T>;
  return describe(static_cast<T*>(array.data), array.rows, array.cols, array.leading_dimension);
}

template <Scalar T>
HostArray<T> vector_of(tessera_array array, Index length, std::string_view what) {
  require(array.cols == 1, what, "must be a vector, of one column");
  require_length(array.rows, length, what);
  return array_of<T>(array, what);
}

template <Scalar T>
std::vector<T> read_vector(tessera_array array, std::string_view what) {
  const HostArray<T> vector = vector_of<T>(array, array.rows, what);
  std::vector<T> values(static_cast<std::size_t>(vector.rows));
  for (Index i = 0; T & value : values) value = vector(i++, 0);
  return values;
}

template <Scalar T>
void write_vector(const std::vector<T>& values, HostArray<T> vector) {
  for (Index i = 0; const T value : values) vector(i++, 0) = value;
}

}  // namespace tessera::c

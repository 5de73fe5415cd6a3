#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/types.hpp"

namespace tessera::io {

/// A JSON value to print. It keeps the JSON library, which is slow to compile, in one source file.
/// A complex number becomes [re, im], and a number that is not finite becomes null.
class Json {
 public:
  Json();
  Json(bool value);
  Json(int value) : Json(Index{value}) {}
  Json(Index value);
  Json(double value);
  Json(std::string_view value);
  Json(const char* value) : Json(std::string_view(value)) {}
  Json(const std::string& value) : Json(std::string_view(value)) {}

  template <class T>
  Json(std::complex<T> value) : Json(std::vector{value.real(), value.imag()}) {}

  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  template <class T>
  Json(const std::vector<T>& values) : Json(array()) {
    for (const T& value : values) push(value);
  }

  Json(const Json& other);
  Json& operator=(const Json& other);
  ~Json();

  [[nodiscard]] static Json array();
  Json& push(const Json& element);

  /// Keys keep the order in which they were first set.
  Json& set(std::string_view key, const Json& member);

  [[nodiscard]] std::string dump() const;

 private:
  struct Value;
  std::unique_ptr<Value> value_;
};

}  // namespace tessera::io

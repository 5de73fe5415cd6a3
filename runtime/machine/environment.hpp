// What the user and the launcher tell a process.
#pragma once

#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace tessera::detail {

// Empty if the variable is not set.
inline std::string_view environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The number that its value starts with.
inline std::optional<int> environment_number(const char* name) {
  const std::string_view text = environment_text(name);
  int number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

}  // namespace tessera::detail

// Ranks that differ in a call's arguments would submit different graphs, and hang. So they compare first.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "runtime/comm/communicator.hpp"

namespace tessera::detail {

// One number for any amount of data.
class Digest {
 public:
  template <class Value>
  Digest& add_all(std::span<const Value> values) {
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    hash_ = hash_ * 31 + std::hash<std::string_view>{}(bytes);
    return *this;
  }
  template <class... Values>
  Digest& add(const Values&... values) {
    (add_all(std::span(&values, 1)), ...);
    return *this;
  }
  [[nodiscard]] Index value() const { return static_cast<Index>(hash_); }

 private:
  std::size_t hash_ = 0;
};

// What every rank must pass alike.
struct Agreed {
  // A size or an option.
  template <class Value>
    requires std::is_integral_v<Value> || std::is_enum_v<Value>
  Agreed(Value given) : value(static_cast<Index>(given)) {}  // NOLINT(*-explicit-*): for braced lists
  // An option that may be left out.
  template <class Value>
  Agreed(std::optional<Value> given)  // NOLINT(*-explicit-*): for braced lists
      : value(given ? static_cast<Index>(*given) : -1) {}
  // Anything else. The subject names it in the complaint, as in "the pivots".
  Agreed(const Digest& digest, std::string_view subject_of) : value(digest.value()), subject(subject_of) {}

  Index value;
  std::string_view subject;
};

// Throws `invalid_argument` on every rank unless all name this call, with these values: at most seven.
void require_agreement(const Communicator& comm, std::string_view call, std::span<const Agreed> values = {});

}  // namespace tessera::detail

#pragma once

#include "interfaces/c/handles.hpp"
#include "tessera/structured.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct tessera_structured : tessera::c::Handle<tessera::Structured> {};

namespace tessera::c {

inline constexpr std::string_view the_structured = "the structured matrix";

inline StructuredOptions structured_options_of(const tessera_structured_options* pointer) {
  const tessera_structured_options given = options_of(pointer);
  return {.method = method_of(given.method), .tolerance = given.tolerance, .check = !given.skip_check};
}

inline tessera_accuracy accuracy_of(const Accuracy& accuracy, double residual) {
  return {.method = enumerator_of(accuracy.method),
          .within_tolerance = accuracy.within_tolerance,
          .singular = accuracy.singular,
          .error_estimate = accuracy.error_estimate,
          .residual = residual,
          .reserved = {}};
}

}  // namespace tessera::c

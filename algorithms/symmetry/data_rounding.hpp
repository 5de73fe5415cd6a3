// What a sample of a matrix's entries shows of the precision that they had before they came here.
#pragma once

#include <span>

#include "codelets/entrywise/mismatch.hpp"

namespace tessera::detail {

// How many roundings may separate two entries that were computed as equal.
inline constexpr double roundings_allowed = 256;

// For finite parts of entries, now held with this epsilon. It finds single precision that was widened, and
// decimals that were cut short. Numbers that look exact, such as small integers, show neither.
Rounding rounding_of(std::span<const double> sample, double epsilon);

}  // namespace tessera::detail

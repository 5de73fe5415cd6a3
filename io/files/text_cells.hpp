// How a line of a text or CSV file falls into cells.
#pragma once

#include <string_view>

#include "io/files/lines.hpp"

namespace tessera::io {

/// The line without its comment. Empty if nothing but separators is left.
[[nodiscard]] std::string_view row_content(std::string_view line);

/// A semicolon, a tab, a comma, or a space for any run of blanks.
[[nodiscard]] char separator_of(std::string_view row);

/// Cells lose their blanks and quotes. Empty ones at the end are dropped.
void split_row(std::string_view row, char separator, Cells& cells);

/// Whether the cell was meant as a value, though it may be mistyped or marked as missing.
[[nodiscard]] bool resembles_value(std::string_view cell);

/// Whether it is like 1,234, where the comma may group thousands.
[[nodiscard]] bool resembles_thousands(std::string_view cell);

}  // namespace tessera::io

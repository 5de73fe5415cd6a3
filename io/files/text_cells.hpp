// How a line of a text or CSV file falls into cells.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/files/lines.hpp"

namespace tessera::io {

using CellSpan = std::span<const std::string_view>;

struct Excerpt {
  Index line = 0;
  std::string text;
};

/// The line without its comment. Empty if nothing but separators is left.
[[nodiscard]] std::string_view row_content(std::string_view line);

/// A semicolon, a tab, a comma, or a space for any run of blanks.
[[nodiscard]] char separator_of(std::string_view row);

/// That of a line such as `sep=;`, which spreadsheets read and write.
[[nodiscard]] std::optional<char> stated_separator(std::string_view row);

/// Cells lose their blanks and quotes. Empty ones at the end are dropped.
void split_row(std::string_view row, char separator, Cells& cells);

/// Whether the cell was meant as a value, though it may be mistyped or marked as missing.
[[nodiscard]] bool resembles_value(std::string_view cell);

/// The same for a line above a single column, where no other cells tell a value from a name.
[[nodiscard]] bool resembles_lone_value(std::string_view row);

/// Such as `1.0e+03 *`, by which MATLAB's display scales the rows below it.
[[nodiscard]] bool is_common_factor(std::string_view row);

/// Whether the cells are the digits of `first`, `first` + 1, and so on.
[[nodiscard]] bool counts_from(Index first, CellSpan cells);

[[nodiscard]] std::string_view without_sign(std::string_view cell);

/// Whether it is like 1,234, where the mark may stand for decimals or for thousands.
[[nodiscard]] bool resembles_thousands(std::string_view cell, char mark);

/// For a number whose marks can only group thousands, as in 1,234.5, 1.234.567 and 1'234.
[[nodiscard]] std::optional<std::string> without_grouping(std::string_view cell);

}  // namespace tessera::io

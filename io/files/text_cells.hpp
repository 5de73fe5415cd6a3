// How a line of a text or CSV file falls into cells.
#pragma once

#include <span>

#include "io/files/lines.hpp"
#include "io/files/number.hpp"

namespace tessera::io {

using CellSpan = std::span<const std::string_view>;

struct Excerpt {
  Index line = 0;
  std::string text;
};

inline constexpr std::string_view labels_advice = "; for labels, see --labels";

/// The next line that holds more than separators and a comment, without that comment.
[[nodiscard]] std::optional<std::string_view> next_row(Lines& lines);

/// A semicolon, a tab, a comma, or a space for any run of blanks.
[[nodiscard]] char separator_of(std::string_view row);

/// Cells lose their blanks and quotes. Empty ones at the end are dropped.
[[nodiscard]] Cells cells_of(std::string_view row, char separator);
[[nodiscard]] inline Cells words_of(std::string_view row) { return cells_of(row, separator_of(row)); }

[[nodiscard]] std::size_t leading_empty(CellSpan cells);

/// Beyond `parse_number`, it reads thousands where they can be nothing else, as in 1,234.5 and 1'234.
[[nodiscard]] std::optional<Number> parse_cell(std::string_view cell, char separator);

/// Whether the cell was meant as a value, though it may be mistyped or marked as missing.
[[nodiscard]] bool resembles_value(std::string_view cell);

/// Whether it is like 1,234, where the mark may stand for decimals or for thousands.
[[nodiscard]] bool resembles_thousands(std::string_view cell, char mark);

/// The first of the cells, if they count as labels do: from 0, by years, or more than two of them.
[[nodiscard]] std::optional<Index> start_of_count(CellSpan cells);
[[nodiscard]] inline bool is_count(Index first, Index length) {
  return first == 0 || length > 2 || (length == 2 && first > 999);
}

[[nodiscard]] std::string complaint(std::string_view cell, std::size_t column);

}  // namespace tessera::io

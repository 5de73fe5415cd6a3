#pragma once

#include "io/files/reader.hpp"
#include "io/files/text_cells.hpp"

namespace tessera::io {

/// Where the numbers of a text file lie, below its titles and beside its labels.
struct TextLayout {
  char separator = ' ';
  bool separator_is_sure = false;  ///< The file or the user states it, or the header shows it.
  std::size_t margin = 0;          ///< Cells before a row's numbers: empty ones, and a label.
  std::size_t width = 0;
  Labels labels{};
  bool labels_are_names = false;  ///< Nothing else marks the rows' labels, so none may be a number.
  Index first_line = 0;
  std::vector<std::string> skipped{};
};

[[nodiscard]] TextLayout find_layout(Lines& lines, const TextHints& hints);

}  // namespace tessera::io

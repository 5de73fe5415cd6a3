#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/files/text_cells.hpp"

namespace tessera::io {

/// Watches a table of valid numbers for signs that they mean something else: a header, labels, thousands, or
/// a single column with decimal commas.
class TableDoubts {
 public:
  struct Layout {
    char separator = ' ';
    bool separator_is_stated = false;
    bool columns_are_named = false;
    bool has_title = false;
  };

  TableDoubts(const Lines& lines, Layout layout) : lines_(lines), layout_(layout) {}

  /// For the latest line: its text, and the cells that hold its numbers.
  void note_row(std::string_view row, CellSpan cells);

  /// Throws if another reading is as likely as ours, and returns warnings if one is merely possible.
  [[nodiscard]] std::vector<std::string> settle() const;

  /// The comma or point, if some number shows that it groups thousands and none that it marks decimals.
  [[nodiscard]] std::optional<char> thousands_mark() const;

  /// What to add to an error about the rows noted so far. Often nothing.
  [[nodiscard]] std::string_view advice() const;

 private:
  void note_punctuation(std::string_view cell);
  void note_counting(CellSpan cells);
  [[nodiscard]] std::string settle_punctuation() const;
  [[nodiscard]] std::string settle_single_column() const;
  [[nodiscard]] std::string settle_first_row() const;
  [[nodiscard]] std::string settle_first_column() const;

  const Lines& lines_;
  Layout layout_;
  Index rows_ = 0;
  Index cols_ = 0;
  Excerpt first_row_;

  Excerpt point_;  // the first number with each mark
  Excerpt comma_;
  bool point_is_decimal_ = false;
  bool comma_is_decimal_ = false;
  std::optional<char> grouped_by_;  // as in 1,234.5, where it can do nothing else

  bool may_be_one_column_ =
      layout_.separator == ',' && !layout_.separator_is_stated && !layout_.columns_are_named;
  Excerpt padded_;  // the first row like 1,05, which two numbers would hardly be

  Index first_label_ = -1;  // the first cell, if it is a natural number
  bool first_row_counts_ = false;
  bool first_column_counts_ = false;
  bool integers_below_ = false;
  bool fractions_below_ = false;
};

}  // namespace tessera::io

#pragma once

#include <array>

#include "io/files/text_layout.hpp"

namespace tessera::io {

/// Watches a table of valid numbers for signs that they mean something else.
class AmbiguityCheck {
 public:
  AmbiguityCheck(const Lines& lines, const TextLayout& layout, const TextHints& hints)
      : lines_(lines), layout_(layout), hints_(hints) {}

  void note_row(std::string_view row, CellSpan values);

  /// These throw if another reading is as likely as ours, and return a warning if one is merely possible.
  [[nodiscard]] std::string settle_labels() const;
  [[nodiscard]] std::string settle_marks(char& thousands) const;

 private:
  enum Style : unsigned char { whole = 1, quoted = 2, fraction = 4 };
  enum Doubt : unsigned char { none, slight, grave };
  struct Edge {
    std::optional<Index> start;  // of its count
    unsigned styles = 0;         // in which its cells are written
    unsigned other_styles = 0;
  };

  void note_marks(std::string_view cell);
  [[nodiscard]] Doubt doubt(const Edge& edge, Index length, Index depth, bool headed) const;

  const Lines& lines_;
  const TextLayout& layout_;
  const TextHints& hints_;
  Index rows_ = 0;
  Edge top_, left_;
  // The first numbers in which a point, and a comma, is surely decimal or may group thousands.
  std::array<Excerpt, 2> decimal_, unsure_;
  bool grouped_ = false;
  bool may_be_one_column_ = layout_.width == 2 && layout_.separator == ',' && !layout_.separator_is_sure;
  Excerpt odd_pair_;  // a row like 1,05, which two numbers would hardly be
};

}  // namespace tessera::io

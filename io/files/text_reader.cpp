// Text and CSV. Such a file states neither its size nor its type, so a first pass finds them.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/files/ambiguity_check.hpp"

namespace tessera::io {
namespace {

class TextReader : public Reader {
 public:
  explicit TextReader(const Input& input)
      : Reader(input.file), lines_(input.stream, input.file), layout_(find_layout(lines_, input.hints)) {
    for (const std::string& skipped : layout_.skipped) warn("skipped " + skipped);
    survey(input.hints);
    go_to_first_row();
  }

  [[nodiscard]] double fraction_read() const override { return share(row_, header().rows); }

 private:
  [[nodiscard]] std::optional<Index> line() const override { return std::max<Index>(lines_.number(), 1); }

  void go_to_first_row() {
    lines_.rewind();
    while (lines_.number() + 1 < layout_.first_line && lines_.next()) {
    }
  }

  std::optional<std::string_view> next_cells() {
    const auto row = next_row(lines_);
    if (row) cells_ = cells_of(*row, layout_.separator);
    return row;
  }

  [[nodiscard]] Number number_at(std::size_t column) const {
    const std::string_view cell = cells_[column];
    const bool grouped = thousands_ != 0 && resembles_thousands(cell, thousands_);
    const auto number = grouped ? parse_number(std::string(cell).erase(cell.size() - 4, 1))
                                : parse_cell(cell, layout_.separator);
    if (!number) throw error(complaint(cell, column));
    return *number;
  }

  void survey(const TextHints& hints) {
    Header found{0, static_cast<Index>(layout_.width - layout_.margin), Order::by_rows};
    AmbiguityCheck ambiguity(lines_, layout_, hints);
    std::optional<bool> in_pairs;
    go_to_first_row();
    for (Index empty_line = 0; const auto row = next_cells(); ++found.rows) {
      check_shape(trim(*row));
      for (std::size_t column = layout_.margin; column < cells_.size(); ++column) {
        found.complex = number_at(column).complex || found.complex;
        // Among other numbers, (1,5) is more likely a spreadsheet's −1.5.
        const bool pair = is_pair(cells_[column]);
        if (std::exchange(in_pairs, pair) == !pair) throw error("only some numbers are written as (re,im)");
      }
      ambiguity.note_row(*row, CellSpan(cells_).subspan(layout_.margin));
      if (layout_.width == 1 && empty_line == 0 && lines_.last_empty() > layout_.first_line) {
        empty_line = lines_.last_empty();
        warn(fmt::format("skipped the empty line {}, though a value may be missing there", empty_line));
      }
    }
    for (const std::string& warning : {ambiguity.settle_marks(thousands_), ambiguity.settle_labels()}) {
      if (!warning.empty()) warn(warning);
    }
    found.one_dimensional = found.rows == 1 || found.cols == 1;
    set_header(found);
  }

  void check_shape(std::string_view row) const {
    if (cells_.empty() || (lines_.number() == layout_.first_line && cells_.size() < layout_.width))
      throw error(complaint("", cells_.size()));
    const std::size_t empty = layout_.margin - (layout_.labels.rows ? 1 : 0);
    if (leading_empty(cells_) < empty)
      throw lines_.error(complaint("", 0).append(labels_advice), layout_.first_line);
    const bool spaced =
        layout_.width == 1 && !parse_cell(row, ',') && parse_number(row.substr(row.find_last_of(" \t;") + 1));
    const std::size_t length = spaced ? words_of(row).size() : cells_.size();
    if (length == layout_.width && cells_.size() == length) {
      if (!layout_.labels_are_names || !resembles_value(cells_[empty])) return;
      throw error(fmt::format("column {} has names above this row{}", empty + 1, labels_advice));
    }
    std::string_view advice;
    if (lines_.number() == layout_.first_line + 1 && length > layout_.width)
      advice = layout_.width > 2 ? labels_advice : "; if that line gives the sizes, start it with #";
    if (layout_.width <= 2 && layout_.separator == ',' && parse_number(row))
      advice = "; for one column with decimal commas, give --decimal comma";
    throw error(fmt::format("this row has {} column{}, and the one in line {} has {}{}", length,
                            length == 1 ? "" : "s", layout_.first_line, layout_.width, advice));
  }

  bool advance() override {
    const bool more = next_cells().has_value();
    if (!more && row_ == header().rows) return false;
    if (!more || row_ == header().rows || cells_.size() != layout_.width)
      throw error("the file changed while it was read");
    for (std::size_t column = layout_.margin; column < layout_.width; ++column)
      emit(row_, static_cast<Index>(column - layout_.margin), number_at(column));
    ++row_;
    return true;
  }

  Lines lines_;
  TextLayout layout_;
  char thousands_ = 0;  // the mark that groups them in a number like 1,234
  Cells cells_;
  Index row_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_text(const Input& input) { return std::make_unique<TextReader>(input); }

}  // namespace tessera::io

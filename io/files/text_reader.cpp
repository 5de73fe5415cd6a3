// Text and CSV. Such a file states neither its size nor its type, so a first pass finds them.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "io/files/number.hpp"
#include "io/files/reader.hpp"
#include "io/files/text_cells.hpp"
#include "io/files/text_doubts.hpp"

namespace tessera::io {
namespace {

// Between blanks, 1,234.5 is more likely two numbers of a row that lost its way.
std::optional<Number> parse_cell(std::string_view cell, char separator) {
  if (const auto number = parse_number(cell)) return number;
  const auto plain = separator == ' ' ? std::nullopt : without_grouping(cell);
  return plain ? parse_number(*plain) : std::nullopt;
}

std::size_t leading_empty(CellSpan cells) {
  return static_cast<std::size_t>(std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin());
}

// The cells of a line that need not have the table's separator.
Cells words_of(std::string_view line) {
  Cells words;
  split_row(line, separator_of(line), words);
  return words;
}

std::size_t leading_numbers(CellSpan words) {
  const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
  return static_cast<std::size_t>(std::ranges::find_if_not(words, is_number) - words.begin());
}

class TextReader : public Reader {
 public:
  TextReader(std::istream& stream, const std::string& file) : Reader(file), lines_(stream, file) {
    find_first_row();
    survey();
    lines_.rewind();
    while (lines_.number() + 1 < first_line_ && lines_.next()) {
    }
  }

  [[nodiscard]] double fraction_read() const override { return share(row_, header().rows); }

 private:
  [[nodiscard]] std::optional<Index> line() const override { return std::max<Index>(lines_.number(), 1); }

  bool next_row() {
    while (const auto text = lines_.next()) {
      row_text_ = row_content(*text);
      if (!row_text_.empty()) return true;
      if (text->empty() && empty_line_ < first_line_) empty_line_ = lines_.number();
    }
    return false;
  }

  bool next_cells() {
    if (!next_row()) return false;
    split_row(row_text_, layout_.separator, cells_);
    if (cells_.empty()) throw error(complaint("", 0));
    return true;
  }

  // Skips titles and headers, and leaves the first row of numbers in `cells_`.
  void find_first_row() {
    constexpr std::size_t most_titles = 100;
    std::vector<Excerpt> titles;
    while (titles.size() < most_titles && next_row()) {
      if (const auto stated = stated_separator(row_text_)) {
        layout_ = {.separator = *stated, .separator_is_stated = true};
      } else if (starts_table(titles.empty() ? "" : titles.back().text)) {
        skip(titles);
        if (!titles.empty()) read_names(titles.back().text);
        return;
      } else {
        titles.push_back({lines_.number(), std::string(row_text_)});
      }
    }
    if (titles.empty()) throw error("the file holds no numbers");
    const auto closest =
        std::ranges::find_if(titles, [&](const Excerpt& title) { return is_broken_row(title); });
    throw not_a_row(closest == titles.end() ? titles.front() : *closest, "");
  }

  // Takes the latest row's layout for the table's, and tells whether it holds numbers.
  bool starts_table(std::string_view title) {
    if (!layout_.separator_is_stated) layout_.separator = separator_of(row_text_);
    split_row(row_text_, layout_.separator, cells_);
    // A single column has no separator to show. It is CSV, in which a decimal comma needs quotes.
    if (layout_.separator == ' ' && cells_.size() == 1) layout_.separator = ',';
    first_line_ = lines_.number();
    margin_ = leading_empty(cells_);
    labelled_ = margin_ == 0 && leaves_room_for_labels(title);
    if (labelled_) margin_ = 1;
    const CellSpan values = CellSpan(cells_).subspan(margin_);
    const bool column_numbers = !labelled_ && margin_ == 1 && counts_from(0, values);
    return !values.empty() && !column_numbers && std::ranges::all_of(values, [&](std::string_view cell) {
      return parse_cell(cell, layout_.separator).has_value();
    });
  }

  // The header of a table with row labels has nothing above them: an empty cell, or from R none at all.
  [[nodiscard]] bool leaves_room_for_labels(std::string_view title) const {
    Cells names;
    split_row(title, layout_.separator, names);
    const CellSpan rest = CellSpan(names).subspan(leading_empty(names));
    const bool only_label_quoted = title.starts_with('"') && row_text_.starts_with('"') &&
                                   std::ranges::count(row_text_, '"') == 2 && cells_.size() > 1 &&
                                   cells_.front().find(',') == std::string_view::npos;
    return !rest.empty() && rest.size() + 1 == cells_.size() &&
           (names.size() == cells_.size() || only_label_quoted) &&
           (counts_from(0, rest) || std::ranges::none_of(rest, resembles_value));
  }

  void read_names(std::string_view title) {
    Cells names;
    split_row(title, layout_.separator, names);
    layout_.has_title = !labelled_;
    layout_.columns_are_named = labelled_ || names.size() == cells_.size();
    // Empty columns at the end of a row are dropped, unless the header has names for them.
    const bool same_layout = std::ranges::count(row_text_, layout_.separator) + 1 == std::ssize(names);
    if (layout_.separator != ' ' && same_layout && names.size() > cells_.size())
      throw error(complaint("", cells_.size()));
  }

  // Skipping a mistyped first row as a header would change the matrix.
  [[nodiscard]] bool is_broken_row(const Excerpt& title) const {
    Cells words = words_of(title.text);
    const bool same_length = words.size() == cells_.size();
    const bool row_with_note = !cells_.empty() && leading_numbers(words) >= cells_.size();
    std::erase(words, "");
    const auto values = static_cast<std::size_t>(std::ranges::count_if(words, resembles_value));
    return row_with_note || (same_length && values > 0) || (values > 1 && 2 * values > words.size());
  }

  [[nodiscard]] Error not_a_row(const Excerpt& title, std::string_view advice) const {
    const Cells words = words_of(title.text);
    const std::size_t column = leading_numbers(words);
    return lines_.error(complaint(column == words.size() ? title.text : words[column], column).append(advice),
                        title.line);
  }

  static std::string complaint(std::string_view cell, std::size_t column) {
    if (cell.empty()) return fmt::format("column {} is empty", column + 1);
    return fmt::format("{} in column {} is not a number", excerpt(cell), column + 1);
  }

  void skip(std::span<const Excerpt> titles) {
    for (const Excerpt& title : titles) {
      if (is_common_factor(title.text)) {
        throw lines_.error("MATLAB shows rounded numbers under this factor; save the matrix with writematrix",
                           title.line);
      }
      const bool column_names = labelled_ && &title == &titles.back();
      const bool first_value =
          cells_.size() == 1 && title.line + 1 == first_line_ && resembles_lone_value(title.text);
      if (first_value || (!column_names && is_broken_row(title)))
        throw not_a_row(title, "; if this is a title, start it with #");
      warn(fmt::format("skipped line {} as a title or header: {}", title.line, excerpt(trim(title.text))));
    }
    if (labelled_) warn("skipped the first column as row labels");
  }

  [[nodiscard]] Number number_at(std::size_t column) const {
    std::string_view cell = cells_[column];
    std::string digits;
    if (thousands_mark_ && resembles_thousands(cell, *thousands_mark_)) {
      std::ranges::remove_copy(cell, std::back_inserter(digits), *thousands_mark_);
      cell = digits;
    }
    if (const auto number = parse_cell(cell, layout_.separator)) return *number;
    const Cells words = words_of(row_text_);
    if (width_ == 1 && words.size() > 1 && leading_numbers(words) == words.size())
      throw other_length(words.size(), "");
    throw error(complaint(cells_[column], column));
  }

  void survey() {
    TableDoubts doubts(lines_, layout_);
    width_ = cells_.size();
    may_start_with_sizes_ =
        width_ <= 2 && row_text_.find_first_not_of("0123456789 \t,;") == std::string_view::npos;
    Header found{0, static_cast<Index>(width_ - margin_), Order::by_rows};
    Index last_line = 0;
    do {
      for (std::size_t column = margin_; column < cells_.size(); ++column) {
        found.complex = number_at(column).complex || found.complex;
      }
      doubts.note_row(row_text_, CellSpan(cells_).subspan(std::min(margin_, cells_.size())));
      check_length(doubts.advice());
      last_line = lines_.number();
      ++found.rows;
    } while (next_cells());
    for (const std::string& warning : doubts.settle()) warn(warning);
    thousands_mark_ = doubts.thousands_mark();
    if (width_ == 1 && first_line_ < empty_line_ && empty_line_ < last_line) {
      warn(fmt::format("skipped the empty line {}, though a value may be missing there", empty_line_));
    }
    found.one_dimensional = found.rows == 1 || found.cols == 1;
    set_header(found);
  }

  void check_length(std::string_view advice) const {
    if (!labelled_ && leading_empty(cells_) < margin_) throw lines_.error(complaint("", 0), first_line_);
    if (cells_.size() != width_) throw other_length(cells_.size(), advice);
  }

  [[nodiscard]] Error other_length(std::size_t length, std::string_view advice) const {
    const bool below_sizes = may_start_with_sizes_ && length > width_ && lines_.number() == first_line_ + 1;
    if (below_sizes && advice.empty()) advice = "; if that line gives the sizes, start it with #";
    return error(fmt::format("this row has {} column{}, and the one in line {} has {}{}", length,
                             length == 1 ? "" : "s", first_line_, width_, advice));
  }

  bool advance() override {
    const bool more = next_cells();
    if (!more && row_ == header().rows) return false;
    if (!more || row_ == header().rows || cells_.size() != width_)
      throw error("the file changed while it was read");
    for (std::size_t column = margin_; column < width_; ++column) {
      const Number number = number_at(column);
      emit(row_, static_cast<Index>(column - margin_), number.value, number.in_range);
    }
    ++row_;
    return true;
  }

  Lines lines_;
  std::string_view row_text_;
  Cells cells_;
  TableDoubts::Layout layout_;
  std::optional<char> thousands_mark_;
  Index first_line_ = 0;
  Index empty_line_ = 0;    // the first one below the first row
  std::size_t margin_ = 0;  // cells before a row's numbers: empty ones, or a label
  std::size_t width_ = 0;
  bool labelled_ = false;
  bool may_start_with_sizes_ = false;
  Index row_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_text(std::istream& stream, const std::string& file) {
  return std::make_unique<TextReader>(stream, file);
}

}  // namespace tessera::io

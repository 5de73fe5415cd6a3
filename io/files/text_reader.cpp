// Text and CSV. Such a file states neither its size nor its type, so a first pass finds them.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "io/files/number.hpp"
#include "io/files/reader.hpp"
#include "io/files/text_cells.hpp"

namespace tessera::io {
namespace {

using CellSpan = std::span<const std::string_view>;

bool all_numbers(CellSpan cells) {
  return !cells.empty() &&
         std::ranges::all_of(cells, [](std::string_view cell) { return parse_number(cell).has_value(); });
}

std::size_t leading_empty(CellSpan cells) {
  return static_cast<std::size_t>(std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin());
}

// 0, 1, 2, …: how pandas labels columns that have no names.
bool counts_from_zero(CellSpan cells) {
  Index next = 0;
  return std::ranges::all_of(cells, [&](std::string_view cell) { return parse_natural(cell) == next++; });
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
  struct Excerpt {
    Index line = 0;
    std::string text;
  };

  [[nodiscard]] std::optional<Index> line() const override { return std::max<Index>(lines_.number(), 1); }

  std::string_view next_row() {
    while (const auto text = lines_.next()) {
      if (const std::string_view row = row_content(*text); !row.empty()) return row;
    }
    return {};
  }

  bool next_cells() {
    split_row(next_row(), separator_, cells_);
    return !cells_.empty();
  }

  // Skips titles and headers, and leaves the first row of numbers in `cells_`.
  void find_first_row() {
    constexpr std::size_t most_titles = 100;
    std::vector<Excerpt> titles;
    for (auto row = next_row(); !row.empty() && titles.size() < most_titles; row = next_row()) {
      separator_ = separator_of(row);
      split_row(row, separator_, cells_);
      first_line_ = lines_.number();
      margin_ = leading_empty(cells_);
      labelled_ = margin_ == 0 && !titles.empty() && has_empty_corner(titles.back().text);
      if (labelled_) margin_ = 1;
      const CellSpan values = CellSpan(cells_).subspan(margin_);
      const bool column_numbers = !labelled_ && margin_ == 1 && counts_from_zero(values);
      if (all_numbers(values) && !column_numbers) {
        skip(titles);
        if (!titles.empty()) require_named_columns(titles.back().text, row);
        return;
      }
      titles.push_back({lines_.number(), std::string(row)});
    }
    if (titles.empty()) throw error("the file holds no numbers");
    const auto closest =
        std::ranges::find_if(titles, [&](const Excerpt& title) { return is_broken_row(title); });
    throw not_a_row(closest == titles.end() ? titles.front() : *closest, "");
  }

  // The header of a table with row labels has nothing above them.
  [[nodiscard]] bool has_empty_corner(std::string_view title) const {
    Cells names;
    split_row(title, separator_, names);
    const CellSpan rest = CellSpan(names).subspan(leading_empty(names));
    return names.size() == cells_.size() && rest.size() + 1 == names.size() &&
           (counts_from_zero(rest) || std::ranges::none_of(rest, resembles_value));
  }

  // Empty columns at the end of a row are dropped, unless the header has names for them.
  void require_named_columns(std::string_view title, std::string_view row) const {
    Cells names;
    split_row(title, separator_, names);
    const bool same_layout = std::ranges::count(row, separator_) + 1 == std::ssize(names);
    if (separator_ != ' ' && same_layout && names.size() > cells_.size())
      throw error(complaint("", cells_.size()));
  }

  // Skipping a mistyped first row as a header would change the matrix.
  [[nodiscard]] bool is_broken_row(const Excerpt& title) const {
    Cells words;
    split_row(title.text, separator_of(title.text), words);
    const bool same_length = words.size() == cells_.size();
    std::erase(words, "");
    const auto values = static_cast<std::size_t>(std::ranges::count_if(words, resembles_value));
    return (same_length && values > 0) || (values > 1 && 2 * values > words.size());
  }

  [[nodiscard]] Error not_a_row(const Excerpt& title, std::string_view advice) const {
    Cells words;
    split_row(title.text, separator_of(title.text), words);
    const auto bad =
        std::ranges::find_if_not(words, [](auto word) { return parse_number(word).has_value(); });
    const auto column = static_cast<std::size_t>(bad - words.begin());
    return lines_.error(complaint(bad == words.end() ? title.text : *bad, column).append(advice), title.line);
  }

  static std::string complaint(std::string_view cell, std::size_t column) {
    if (cell.empty()) return fmt::format("column {} is empty", column + 1);
    return fmt::format("{} in column {} is not a number", excerpt(cell), column + 1);
  }

  void skip(std::span<const Excerpt> titles) {
    for (const Excerpt& title : titles) {
      const bool column_names = labelled_ && &title == &titles.back();
      if (!column_names && is_broken_row(title))
        throw not_a_row(title, "; if this is a title, start it with #");
      warn(fmt::format("skipped line {} as a title or header: {}", title.line, excerpt(trim(title.text))));
    }
    if (labelled_) warn("skipped the first column as row labels");
  }

  [[nodiscard]] Number number_at(std::size_t column) const {
    if (const auto number = parse_number(cells_[column])) return *number;
    throw error(complaint(cells_[column], column));
  }

  void survey() {
    const bool numbered = cells_.size() > 1 && counts_from_zero(cells_);
    width_ = cells_.size();
    Header found{0, static_cast<Index>(width_ - margin_), Order::by_rows};
    do {
      for (std::size_t column = margin_; column < cells_.size(); ++column) {
        found.complex = number_at(column).complex || found.complex;
        note_punctuation(cells_[column]);
      }
      check_length();
      ++found.rows;
    } while (next_cells());
    check_punctuation();
    if (numbered && found.rows == found.cols + 1) {
      warn(fmt::format("read line {} as numbers, though it may be a header that counts the columns",
                       first_line_));
    }
    found.one_dimensional = found.rows == 1 || found.cols == 1;
    set_header(found);
  }

  void check_length() const {
    if (!labelled_ && leading_empty(cells_) < margin_) throw lines_.error(complaint("", 0), first_line_);
    if (cells_.size() == width_) return;
    throw error(fmt::format("this row has {} columns, and the one in line {} has {}", cells_.size(),
                            first_line_, width_));
  }

  void note_punctuation(std::string_view cell) {
    if (point_.line == 0 && cell.find('.') != std::string_view::npos)
      point_ = {lines_.number(), excerpt(cell)};
    if (cell.find(',') == std::string_view::npos) return;
    if (comma_.line == 0) comma_ = {lines_.number(), excerpt(cell)};
    comma_is_decimal_ = comma_is_decimal_ || separator_ == ';' || !resembles_thousands(cell);
  }

  void check_punctuation() const {
    if (comma_.line == 0) return;
    if (separator_ == ' ' && width_ == 1) {
      throw lines_.error(fmt::format("{} may be one number or two; use decimal points", comma_.text),
                         comma_.line);
    }
    if (point_.line != 0) {
      throw lines_.error(fmt::format("{} has a comma and {} in line {} a point; write all numbers one way",
                                     comma_.text, point_.text, point_.line),
                         comma_.line);
    }
    if (!comma_is_decimal_) {
      throw lines_.error(
          fmt::format("the comma in {} may mark decimals or thousands; use a point or nothing", comma_.text),
          comma_.line);
    }
  }

  bool advance() override {
    if (!next_cells() && row_ == header().rows) return false;
    if (row_ == header().rows || cells_.size() != width_) throw error("the file changed while it was read");
    for (std::size_t column = margin_; column < width_; ++column) {
      const Number number = number_at(column);
      emit(row_, static_cast<Index>(column - margin_), number.value, number.in_range);
    }
    ++row_;
    return true;
  }

  Lines lines_;
  Cells cells_;
  char separator_ = ' ';
  Index first_line_ = 0;
  std::size_t margin_ = 0;  // cells before a row's numbers: empty ones, or a label
  std::size_t width_ = 0;
  bool labelled_ = false;
  Excerpt point_;  // the first number with each mark
  Excerpt comma_;
  bool comma_is_decimal_ = false;
  Index row_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_text(std::istream& stream, const std::string& file) {
  return std::make_unique<TextReader>(stream, file);
}

}  // namespace tessera::io

#include "io/files/text_doubts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "io/files/number.hpp"

namespace tessera::io {
namespace {

bool is_integer_text(std::string_view text) { return parse_natural(without_sign(text)).has_value(); }

// Such as 12, -1,5 or 2,5E-03.
bool reads_as_one_number(std::string_view row) {
  const std::size_t comma = row.find(',');
  if (comma == std::string_view::npos) return row.find('.') == std::string_view::npos;
  const std::string_view fraction = row.substr(comma + 1);
  return is_integer_text(row.substr(0, comma)) &&
         parse_natural(fraction.substr(0, std::min<std::size_t>(fraction.find_first_of("eE"), 18))) &&
         parse_number(row);
}

bool is_padded(CellSpan cells) {
  const auto has_leading_zero = [](std::string_view cell) {
    return cell.size() > 1 && cell.starts_with('0');
  };
  return cells.size() == 2 && !has_leading_zero(cells[0]) && (cells[0] == "-0" || has_leading_zero(cells[1]));
}

}  // namespace

void TableDoubts::note_row(std::string_view row, CellSpan cells) {
  if (rows_ == 0) {
    cols_ = std::ssize(cells);
    first_row_ = {lines_.number(), excerpt(trim(row))};
  }
  may_be_one_column_ = may_be_one_column_ && reads_as_one_number(trim(row));
  if (may_be_one_column_ && padded_.line == 0 && is_padded(cells))
    padded_ = {lines_.number(), excerpt(trim(row))};
  for (const std::string_view cell : cells) note_punctuation(cell);
  note_counting(cells);
  ++rows_;
}

void TableDoubts::note_punctuation(std::string_view cell) {
  const auto has = [&](char mark) { return cell.find(mark) != std::string_view::npos; };
  // Where one mark groups thousands, the other is the decimal one.
  const bool grouped = without_grouping(cell).has_value();
  const auto groups = [&](char mark) {
    return grouped && without_sign(cell).find(mark) == without_sign(cell).find_first_not_of("0123456789");
  };
  for (const char mark : {',', '.'}) {
    if (groups(mark)) grouped_by_ = mark;
  }
  if (groups(',') || (has('.') && !groups('.'))) {
    if (point_.line == 0) point_ = {lines_.number(), excerpt(cell)};
    point_is_decimal_ = point_is_decimal_ || !resembles_thousands(cell, '.');
  }
  if (groups('.') || (has(',') && !groups(','))) {
    if (comma_.line == 0) comma_ = {lines_.number(), excerpt(cell)};
    comma_is_decimal_ = comma_is_decimal_ || !resembles_thousands(cell, ',');
  }
}

void TableDoubts::note_counting(CellSpan cells) {
  if (cells.empty()) return;
  const Index label = parse_natural(cells.front()).value_or(-1);
  if (rows_ == 0) {
    first_label_ = label;
    first_row_counts_ = cells.size() == 1 ? label == 0 : counts_from(label, cells);
    first_column_counts_ = label == 0 || label == 1;
    return;
  }
  first_column_counts_ = first_column_counts_ && label == first_label_ + rows_;
  if (!first_row_counts_) return;
  for (const std::string_view cell : cells)
    (is_integer_text(cell) ? integers_below_ : fractions_below_) = true;
}

std::optional<char> TableDoubts::thousands_mark() const {
  const bool also_decimal = grouped_by_ == ',' ? comma_is_decimal_ : point_is_decimal_;
  return also_decimal ? std::nullopt : grouped_by_;
}

std::string_view TableDoubts::advice() const {
  return may_be_one_column_ ? "; for one column with decimal commas, start the file with the line sep=;" : "";
}

std::vector<std::string> TableDoubts::settle() const {
  std::vector warnings{settle_punctuation(), settle_single_column(), settle_first_row(),
                       settle_first_column()};
  std::erase(warnings, "");
  return warnings;
}

std::string TableDoubts::settle_punctuation() const {
  if (const auto mark = thousands_mark()) {
    const auto& [grouped, settled] = mark == ',' ? std::tie(point_, comma_) : std::tie(comma_, point_);
    if (settled.line == 0) return "";
    return fmt::format("read {} in line {} as thousands, because of {} in line {}", settled.text,
                       settled.line, grouped.text, grouped.line);
  }
  if (comma_.line != 0 && point_.line != 0) {
    throw lines_.error(
        fmt::format("{} implies a decimal comma, and {} in line {} a point; write all numbers one way",
                    comma_.text, point_.text, point_.line),
        comma_.line);
  }
  if (comma_.line != 0 && !comma_is_decimal_ && layout_.separator != ';') {
    throw lines_.error(
        fmt::format("the comma in {} may mark decimals or thousands; use a point or nothing", comma_.text),
        comma_.line);
  }
  if (point_.line == 0 || point_is_decimal_ || layout_.separator != ';') return "";
  return fmt::format("took the point in {} in line {} for decimals, though it may mark thousands",
                     point_.text, point_.line);
}

std::string TableDoubts::settle_single_column() const {
  // MATLAB ends its rows with semicolons.
  if (cols_ == 1 && layout_.separator == ';' && !layout_.separator_is_stated && comma_.line != 0) {
    return fmt::format(
        "read {} in line {} as one number with a decimal comma; for two, remove the semicolons", comma_.text,
        comma_.line);
  }
  if (!may_be_one_column_ || cols_ != 2) return "";
  if (padded_.line != 0) {
    throw lines_.error(
        fmt::format("{} may be one number or two{}, and for two with sep=,", padded_.text, advice()),
        padded_.line);
  }
  return rows_ > 2 ? fmt::format("read rows such as {} as two numbers{}", first_row_.text, advice()) : "";
}

// pandas heads columns that have no names with 0, 1, 2, and writes all other numbers with a point.
std::string TableDoubts::settle_first_row() const {
  if (!first_row_counts_ || layout_.columns_are_named) return "";
  const bool stands_out = fractions_below_ && !integers_below_;
  if (stands_out && first_label_ == 0 && cols_ > 1 && rows_ != cols_) {
    throw lines_.error(
        "this may be a header that counts the columns; start it with #, or write 0.0 for its 0",
        first_row_.line);
  }
  const bool square_below = cols_ > 1 && rows_ == cols_ + 1 && (first_label_ == 0 || fractions_below_);
  if (!square_below && !(stands_out && rows_ > 2)) return "";
  return fmt::format("read line {} as numbers, though it may be a header that counts the columns",
                     first_row_.line);
}

std::string TableDoubts::settle_first_column() const {
  const bool suspect = first_column_counts_ && layout_.has_title && cols_ > 1 && rows_ > 1;
  return suspect ? "read the first column as numbers, though it may only count the rows" : "";
}

}  // namespace tessera::io

#include "io/files/ambiguity_check.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tessera::io {

void AmbiguityCheck::note_row(std::string_view row, CellSpan values) {
  const auto first = parse_natural(values.front());
  if (rows_ == 0) {
    top_.start = start_of_count(values);
    left_.start = first;
  }
  if (!first || left_.start != *first - rows_) left_.start.reset();
  for (const std::string_view& cell : values) {
    note_marks(cell);
    Style style = cell.data() != row.data() && *(cell.data() - 1) == '"' ? quoted : whole;
    if (!parse_natural(without_sign(cell))) style = fraction;
    (rows_ == 0 ? top_.styles : top_.other_styles) |= style;
    (&cell == values.data() ? left_.styles : left_.other_styles) |= style;
  }
  ++rows_;

  row = trim(row);
  may_be_one_column_ = may_be_one_column_ && parse_number(row.substr(0, row.find(';'))) && values.size() == 2;
  if (!may_be_one_column_ || odd_pair_.line != 0) return;
  const auto is_padded = [](std::string_view cell) { return cell.size() > 1 && cell.starts_with('0'); };
  if (row.ends_with(';') || values[0] == "-0" || (is_padded(values[1]) && !is_padded(values[0])))
    odd_pair_ = {lines_.number(), excerpt(row)};
}

void AmbiguityCheck::note_marks(std::string_view cell) {
  const std::size_t last = cell.find_last_of(",.");
  if (last == std::string_view::npos || is_pair(cell)) return;
  const char mark = cell[last];
  const bool several = cell.find_first_of(",.") != last && !parse_number(cell);
  const bool comma = (mark == ',') != (several && cell.find(mark) != last);  // only thousands repeat
  Excerpt& first = (resembles_thousands(cell, mark) ? unsure_ : decimal_)[comma ? 1 : 0];
  if (first.line == 0) first = {lines_.number(), excerpt(cell)};
  grouped_ = grouped_ || several;
}

AmbiguityCheck::Doubt AmbiguityCheck::doubt(const Edge& edge, Index length, Index depth, bool headed) const {
  const bool as_programs_count = edge.start == 0 || (headed && edge.start == 1);
  if (!edge.start || depth < 2 || !(as_programs_count || is_count(*edge.start, length))) return none;
  // pandas writes a column's numbers all with a point, or all without.
  if (length == 1 && edge.other_styles == (whole | fraction)) return none;
  if (length == 1) return left_.start ? slight : grave;
  const bool stands_out = (edge.styles & edge.other_styles) == 0;
  const bool fractions = (edge.other_styles & fraction) != 0;
  if (depth != length)
    return as_programs_count || stands_out || (fractions && depth == length + 1) ? grave : none;
  if (!as_programs_count || (length == 2 && !headed) || (top_.start && left_.start && !fractions))
    return none;
  return stands_out ? grave : slight;
}

std::string AmbiguityCheck::settle_labels() const {
  if (hints_.labels || rows_ < 2) return "";
  const auto cols = static_cast<Index>(layout_.width - layout_.margin);
  const Doubt header =
      layout_.labels.columns || hints_.rows == rows_ ? none : doubt(top_, cols, rows_, false);
  const Doubt index = layout_.labels.rows ? none : doubt(left_, rows_, cols, !layout_.skipped.empty());
  if (header == none && index == none) return "";
  const bool both = (header != none || layout_.labels.columns) && (index != none || layout_.labels.rows);
  const std::string_view side = header > index ? "columns" : "rows";
  const std::string message =
      fmt::format("{}; give --labels {} to skip it, or --labels none to read it as numbers",
                  header > index ? "the first row may be a header that counts"
                                 : "the first column may be an index that counts",
                  both ? "both" : side);
  if (std::max(header, index) == grave) throw lines_.error(message, layout_.first_line);
  return message;
}

std::string AmbiguityCheck::settle_marks(char& thousands) const {
  const auto ask = [&](const Excerpt& at, std::string_view doubt) {
    return lines_.error(fmt::format("{} {}; give --decimal comma or point", at.text, doubt), at.line);
  };
  if (may_be_one_column_ && odd_pair_.line != 0) throw ask(odd_pair_, "may be one number or two");
  if (may_be_one_column_ && rows_ > 2)
    return "read rows like 1,5 as two numbers; for one, give --decimal comma";

  const bool known = hints_.decimal || decimal_[0].line != 0 || decimal_[1].line != 0;
  const bool comma =
      hints_.decimal ? hints_.decimal == ',' : decimal_[1].line != 0 || (!known && layout_.separator == ';');
  const auto [own, other] = comma ? std::pair(1U, 0U) : std::pair(0U, 1U);
  const Excerpt& odd = decimal_[other].line != 0 ? decimal_[other] : unsure_[other];
  if (odd.line == 0) return "";
  if (!known) throw ask(odd, "may have decimals or thousands");
  const std::string cause =
      hints_.decimal ? "--decimal" : fmt::format("{} in line {}", decimal_[own].text, decimal_[own].line);
  if (decimal_[other].line != 0 || !(grouped_ || hints_.decimal))
    throw lines_.error(fmt::format("{} goes against {}; write all numbers one way", odd.text, cause),
                       odd.line);
  thousands = comma ? '.' : ',';
  return fmt::format("read {} in line {} as thousands, because of {}", odd.text, odd.line, cause);
}

}  // namespace tessera::io

#include "io/files/text_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace tessera::io {
namespace {

std::size_t leading_numbers(CellSpan cells, char separator) {
  const auto is_number = [&](std::string_view cell) { return parse_cell(cell, separator).has_value(); };
  return static_cast<std::size_t>(std::ranges::find_if_not(cells, is_number) - cells.begin());
}

// Above a single column, no other cells tell a mistyped value from a name.
bool resembles_lone_value(std::string_view row) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; };
  const auto starts_fraction = [](char mark, char next) {
    return (mark == '.' || mark == ',') && next >= '0' && next <= '9';
  };
  const bool rule = row.size() > 2 && row.find_first_not_of("-=_") == std::string_view::npos;
  const bool full_width = row >= "\uFF10" && row < "\uFF1A";
  return (std::ranges::none_of(row, is_letter) && !rule) || full_width || row.ends_with("\u221E") ||
         std::ranges::adjacent_find(row, starts_fraction) != row.end();
}

// Whether a line above `width` columns is a mistyped row. Skipping it would change the matrix.
bool is_broken_row(std::string_view line, std::size_t width) {
  Cells words = words_of(line);
  const bool same_length = words.size() == width;
  const bool row_with_note = width > 0 && leading_numbers(words, ' ') >= width;
  std::erase(words, "");
  const auto values = static_cast<std::size_t>(std::ranges::count_if(words, resembles_value));
  return row_with_note || (same_length && values > 0) || (values > 1 && 2 * values > words.size());
}

enum class Corner : std::uint8_t { number, above_labels, above_names };

// The one rule for labels. A header has no name over them, or from R not even a cell. If it has a name, they
// must be names too, or the rest of the header must count from 0, as pandas' does.
Corner corner_of(std::string_view header, std::string_view row, char separator) {
  Cells names = cells_of(header, separator);
  const Cells cells = cells_of(row, separator);
  const std::size_t at = leading_empty(cells);
  if (at + 2 > cells.size()) return Corner::number;
  const bool only_label_quoted =
      row.starts_with('"') && std::ranges::count(row, '"') == 2 && std::ranges::count(cells[0], ',') == 0;
  if (only_label_quoted && header.starts_with('"') && names.size() < cells.size())
    names.insert(names.begin(), "");
  if (names.size() != cells.size() || resembles_value(names[at])) return Corner::number;
  const CellSpan rest = CellSpan(names).subspan(at + 1);
  const bool named_columns = std::ranges::none_of(rest, resembles_value);
  const bool named_rows = !resembles_value(cells[at]);
  const bool unnamed = names[at].empty() && (named_columns || named_rows || start_of_count(rest));
  if (unnamed || start_of_count(rest) == 0) return Corner::above_labels;
  return named_columns && named_rows ? Corner::above_names : Corner::number;
}

// The table's layout, if its numbers start in `row`.
std::optional<TextLayout> layout_from(std::string_view above, std::string_view row, std::string_view below,
                                      std::optional<char> stated, const TextHints& hints) {
  char separator = stated.value_or(separator_of(row));
  // A single column has no separator to show. It is CSV, in which a decimal comma needs quotes.
  if (separator == ' ' && cells_of(row, ' ').size() == 1) separator = ',';
  if (separator == ',' && hints.decimal == ',' && row.find('"') == std::string::npos) separator = ';';
  const Cells cells = cells_of(row, separator);
  const std::size_t names = cells_of(above, separator).size();
  const Corner corner = hints.labels ? Corner::number : corner_of(above, row, separator);
  const bool labelled = hints.labels ? hints.labels->rows : corner != Corner::number;
  const bool headed = names == cells.size() || (labelled && names > 0 && names + 1 == cells.size());
  const std::size_t margin = leading_empty(cells) + (labelled ? 1 : 0);
  if (margin >= cells.size() ||
      margin + leading_numbers(CellSpan(cells).subspan(margin), separator) < cells.size())
    return std::nullopt;
  // It may yet be a header of numbers, or a title such as "Run 7".
  if (hints.labels ? hints.labels->columns && !headed
                   : !labelled && corner_of(row, below, separator) != Corner::number)
    return std::nullopt;
  if (corner == Corner::above_names && !below.empty() && cells_of(below, separator).size() != cells.size())
    return std::nullopt;
  // Empty columns at the end of a row are dropped, unless the header has names for them.
  const bool named_gaps = separator != ' ' && std::cmp_equal(std::ranges::count(row, separator) + 1, names);
  return TextLayout{
      separator,          stated || hints.decimal || headed, margin, named_gaps ? names : cells.size(),
      {labelled, headed}, corner == Corner::above_names};
}

Error not_a_row(const Lines& lines, const Excerpt& row, std::string_view advice) {
  const Cells words = words_of(row.text);
  const std::size_t column = leading_numbers(words, ' ');
  const std::string cause = complaint(column == words.size() ? row.text : words[column], column);
  return lines.error(fmt::format("{}{}{}", cause, advice, column == 0 ? labels_advice : ""), row.line);
}

void skip_title(const Lines& lines, const Excerpt& title, bool header, TextLayout& layout) {
  const std::string_view text = trim(title.text);
  if (text.ends_with('*') && parse_number(trim(text.substr(0, text.size() - 1))))
    throw lines.error("MATLAB shows rounded numbers under this factor; use writematrix", title.line);
  const bool first_value =
      layout.width == 1 && title.line + 1 == layout.first_line && resembles_lone_value(text);
  if (!header && (first_value || is_broken_row(title.text, layout.width)))
    throw not_a_row(lines, title, "; if this is a title, start it with #");
  layout.skipped.push_back(fmt::format("line {} as a title or header: {}", title.line, excerpt(text)));
}

}  // namespace

TextLayout find_layout(Lines& lines, const TextHints& hints) {
  constexpr std::size_t most_titles = 100;
  std::vector<Excerpt> titles;
  std::optional<char> stated;
  for (auto next = next_row(lines); next && titles.size() < most_titles;) {
    const Excerpt row{lines.number(), std::string(*next)};
    next = next_row(lines);
    const std::string_view bare = std::string_view(row.text).substr(row.text.starts_with('"') ? 1 : 0);
    if (bare.starts_with("sep=") && bare.find_first_of(",;|\t") == 4 && bare.size() <= 6) {
      stated = bare[4];
    } else if (auto layout = layout_from(titles.empty() ? "" : titles.back().text, row.text,
                                         next.value_or(""), stated, hints)) {
      layout->first_line = row.line;
      const bool has_header = hints.labels ? hints.labels->columns : layout->labels.rows;
      for (const Excerpt& title : titles)
        skip_title(lines, title, has_header && &title == &titles.back(), *layout);
      if (layout->labels.rows) layout->skipped.emplace_back("the first column as row labels");
      return *layout;
    } else {
      titles.push_back(row);
    }
  }
  if (titles.empty()) throw lines.error("the file holds no numbers", std::max<Index>(lines.number(), 1));
  const auto closest =
      std::ranges::find_if(titles, [](const Excerpt& row) { return is_broken_row(row.text, 0); });
  throw not_a_row(lines, closest == titles.end() ? titles.front() : *closest, "");
}

}  // namespace tessera::io

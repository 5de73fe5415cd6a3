#include "io/files/text_cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tessera::io {
namespace {

constexpr auto nowhere = std::string_view::npos;

// A spreadsheet's failed formula, which must not pass for a comment.
bool starts_with_cell_error(std::string_view text) {
  constexpr auto errors =
      std::to_array<std::string_view>({"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"});
  return std::ranges::any_of(errors, [&](std::string_view error) { return text.starts_with(error); });
}

// Outside quotes and parentheses. A space stands for a tab too.
std::size_t find_separator(std::string_view text, char wanted) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == wanted || (c == '\t' && wanted == ' ')) return at;
    if (c != '"' && c != '(') continue;
    const std::size_t end = text.find_first_of(c == '"' ? "\"" : "()", at + 1);
    if (end != nowhere && text[end] != '(') at = end;
  }
  return nowhere;
}

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

}  // namespace

std::optional<std::string_view> next_row(Lines& lines) {
  while (auto line = lines.next()) {
    if (trim(*line).starts_with('%') || line->starts_with("```")) continue;
    if (line == "\"\"") return line;  // how pandas writes a gap in a single column
    // Old Windows programs write an infinity as 1.#INF.
    const std::size_t mark = line->find('#');
    if (mark != nowhere && !starts_with_cell_error(line->substr(mark)) &&
        !line->substr(0, mark).ends_with('.'))
      line = line->substr(0, mark);
    if (trim(*line).find_first_not_of(" \t,;\"\x1a") != nowhere) return line;
  }
  return std::nullopt;
}

char separator_of(std::string_view row) {
  row = trim(row);
  if (row.ends_with(';')) row.remove_suffix(1);
  const auto has = [&](char separator) { return find_separator(row, separator) != nowhere; };
  if (has(';')) return ';';
  const Cells words = cells_of(row, ' ');
  const auto is_whole = [](std::string_view word) { return !word.starts_with(',') && !word.ends_with(','); };
  const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
  const bool commas_are_decimal = words.size() > 1 && std::ranges::all_of(words, is_whole) &&
                                  (has('\t') || std::ranges::all_of(words, is_number));
  if (has(',') && !commas_are_decimal) return ',';
  // Beside spaces a tab is one more blank. Alone, tabs come from a spreadsheet, and two are an empty cell.
  return has('\t') && row.find(' ') == nowhere ? '\t' : ' ';
}

Cells cells_of(std::string_view row, char separator) {
  Cells cells;
  if (trim(row).ends_with(';')) row = row.substr(0, row.rfind(';'));  // as MATLAB ends its rows
  for (bool joins = false; !(row = separator == ' ' ? trim(row) : row).empty();) {
    const std::size_t length = std::min(find_separator(row, separator), row.size());
    std::string_view cell = trim(row.substr(0, length));
    row.remove_prefix(std::min(length + 1, row.size()));
    // MATLAB shows a complex number as three words: 1 + 2i.
    const bool is_sign = separator == ' ' && !cells.empty() && (cell == "+" || cell == "-");
    if (std::exchange(joins, is_sign) || is_sign) {
      cells.back() = {cells.back().begin(), cell.end()};
      continue;
    }
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = trim(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::size_t leading_empty(CellSpan cells) {
  return static_cast<std::size_t>(std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin());
}

std::optional<Number> parse_cell(std::string_view cell, char separator) {
  if (const auto number = parse_number(cell)) return number;
  const std::string_view digits = without_sign(cell);
  const std::size_t head = leading_digits(digits);
  // Between blanks, 1,234.5 is more likely two numbers of a row that lost its way.
  if (separator == ' ' || head == 0 || head > 3 || digits[0] == '0') return std::nullopt;
  for (const std::string_view mark : {",", ".", "'", "\u2019", "\u00A0", "\u202F"}) {
    std::string_view rest = digits.substr(head);
    if (!rest.starts_with(mark)) continue;
    std::string plain(cell.begin(), rest.begin());
    for (; rest.starts_with(mark) && leading_digits(rest.substr(mark.size())) == 3;
         rest.remove_prefix(mark.size() + 3)) {
      plain += rest.substr(mark.size(), 3);
    }
    if (rest.empty() || (rest.find_first_of(",.") == 0 && !rest.starts_with(mark)))
      return parse_number(plain.append(rest));
  }
  return std::nullopt;
}

bool resembles_value(std::string_view cell) {
  constexpr auto gaps =
      std::to_array<std::string_view>({"na", "n/a", "<na>", "null", "none", "nil", "missing"});
  const std::size_t start = cell.find_first_not_of("+-.([");
  if (start != nowhere && leading_digits(cell.substr(start)) > 0) return true;
  return parse_number(cell) || starts_with_cell_error(cell) || std::ranges::count(gaps, lower_case(cell)) > 0;
}

bool resembles_thousands(std::string_view cell, char mark) {
  cell = without_sign(cell);
  const std::size_t head = cell.size() - 4;
  return head >= 1 && head <= 3 && cell[0] != '0' && cell[head] == mark && leading_digits(cell) == head &&
         leading_digits(cell.substr(head + 1)) == 3;
}

std::optional<Index> start_of_count(CellSpan cells) {
  const auto first = cells.empty() ? std::nullopt : parse_natural(cells.front());
  if (!first || !is_count(*first, std::ssize(cells))) return std::nullopt;
  for (Index seen = 0; const std::string_view cell : cells) {
    if (const auto number = parse_natural(cell); !number || *number - *first != seen++) return std::nullopt;
  }
  return first;
}

std::string complaint(std::string_view cell, std::size_t column) {
  if (cell.empty()) return fmt::format("column {} is empty", column + 1);
  const bool source_code = cell.find_first_of("[]{};") != nowhere;
  return fmt::format("{} in column {} is not a number{}", excerpt(cell), column + 1,
                     source_code ? "; give each row a line of its own, without brackets" : "");
}

}  // namespace tessera::io

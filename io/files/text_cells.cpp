#include "io/files/text_cells.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "io/files/number.hpp"

namespace tessera::io {
namespace {

constexpr auto nowhere = std::string_view::npos;

// A spreadsheet's failed formula, which must not pass for a comment.
bool starts_with_cell_error(std::string_view text) {
  constexpr auto errors =
      std::to_array<std::string_view>({"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"});
  return std::ranges::any_of(errors, [&](std::string_view error) { return text.starts_with(error); });
}

std::size_t find_unquoted(std::string_view text, char wanted) {
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (text[at] == wanted && !quoted) return at;
  }
  return nowhere;
}

std::string_view unquoted(std::string_view cell) {
  const bool quoted = cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
  return quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t leading_digits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

// MATLAB shows a complex number as three words: 1 + 2i.
void join_complex_parts(Cells& words) {
  std::size_t kept = 0;
  for (std::size_t word = 0; word < words.size(); ++word) {
    if (kept > 0 && word + 1 < words.size() && (words[word] == "+" || words[word] == "-")) {
      words[kept - 1] = {words[kept - 1].begin(), words[++word].end()};
    } else {
      words[kept++] = words[word];
    }
  }
  words.resize(kept);
}

}  // namespace

std::string_view row_content(std::string_view line) {
  if (trim(line).starts_with('%') || line.starts_with("```")) return {};
  if (line == "\"\"") return line;  // how pandas writes a gap in a single column
  // Old Windows programs write an infinity as 1.#INF.
  const std::size_t mark = line.find('#');
  if (mark != nowhere && !starts_with_cell_error(line.substr(mark)) && (mark == 0 || line[mark - 1] != '.')) {
    line = line.substr(0, mark);
  }
  return trim(line).find_first_not_of(" \t,;\"\x1a") == nowhere ? std::string_view() : line;
}

char separator_of(std::string_view row) {
  const auto has = [&](char separator) { return find_unquoted(trim(row), separator) != nowhere; };
  if (has(';')) return ';';
  const bool tabs_only_align = row.find(",\t") != nowhere || row.find("\t,") != nowhere;
  if (has(',') && (!has('\t') || tabs_only_align)) return ',';
  // Beside spaces a tab is one more blank. Alone, tabs come from a spreadsheet, and two are an empty cell.
  return has('\t') && !has(' ') ? '\t' : ' ';
}

std::optional<char> stated_separator(std::string_view row) {
  if (row.starts_with('"')) row = unquoted(row);
  const bool stated = row.starts_with("sep=") && row.size() == 5 && row.find_first_of(",;|\t") == 4;
  return stated ? std::optional(row.back()) : std::nullopt;
}

void split_row(std::string_view row, char separator, Cells& cells) {
  cells.clear();
  if (separator == ' ') {
    split_at_blanks(row, cells);
    join_complex_parts(cells);
  }
  while (separator != ' ' && !row.empty()) {
    const std::string_view cell = row.substr(0, find_unquoted(row, separator));
    cells.push_back(trim(cell));
    row.remove_prefix(std::min(cell.size() + 1, row.size()));
  }
  std::ranges::transform(cells, cells.begin(), unquoted);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

bool resembles_value(std::string_view cell) {
  constexpr auto gaps =
      std::to_array<std::string_view>({"na", "n/a", "<na>", "null", "none", "nil", "missing"});
  const std::size_t start = cell.find_first_not_of("+-.([");
  if (start != nowhere && is_digit(cell[start])) return true;
  return parse_number(cell) || starts_with_cell_error(cell) || std::ranges::count(gaps, lower_case(cell)) > 0;
}

bool resembles_lone_value(std::string_view row) {
  row = unquoted(trim(row));
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; };
  const auto starts_fraction = [](char mark, char next) {
    return (mark == '.' || mark == ',') && is_digit(next);
  };
  const bool rule = row.size() > 2 && row.find_first_not_of("-=_") == nowhere;  // under a heading
  const bool full_width = row >= "\uFF10" && row < "\uFF1A";
  return (std::ranges::none_of(row, is_letter) && !rule) || full_width || row.ends_with("\u221E") ||
         std::ranges::adjacent_find(row, starts_fraction) != row.end();
}

bool is_common_factor(std::string_view row) {
  row = trim(row);
  return row.ends_with('*') && parse_number(trim(row.substr(0, row.size() - 1)));
}

bool counts_from(Index first, CellSpan cells) {
  for (Index seen = 0; const std::string_view cell : cells) {
    const auto number = parse_natural(cell);
    if (!number || first < 0 || *number - first != seen++) return false;
  }
  return true;
}

std::string_view without_sign(std::string_view cell) {
  for (const std::string_view minus : typeset_minus_signs) {
    if (cell.starts_with(minus)) return cell.substr(minus.size());
  }
  return cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
}

bool resembles_thousands(std::string_view cell, char mark) {
  cell = without_sign(cell);
  const std::size_t head = leading_digits(cell);
  return head >= 1 && head <= 3 && cell.size() == head + 4 && cell[0] != '0' && cell[head] == mark &&
         leading_digits(cell.substr(head + 1)) == 3;
}

std::optional<std::string> without_grouping(std::string_view cell) {
  const std::string_view digits = without_sign(cell);
  const std::size_t head = leading_digits(digits);
  if (head == 0 || head > 3 || digits[0] == '0') return std::nullopt;
  for (const std::string_view mark : {",", ".", "'", "\u2019", "\u00A0", "\u202F"}) {
    std::string_view rest = digits.substr(head);
    if (!rest.starts_with(mark)) continue;
    std::string plain(cell.begin(), rest.begin());
    for (; rest.starts_with(mark) && leading_digits(rest.substr(mark.size())) == 3;
         rest.remove_prefix(mark.size() + 3)) {
      plain += rest.substr(mark.size(), 3);
    }
    const bool has_decimals = rest.find_first_of(",.") == 0 && !rest.starts_with(mark);
    const bool ambiguous = resembles_thousands(cell, ',') || resembles_thousands(cell, '.');
    if (has_decimals || (rest.empty() && !ambiguous)) return plain.append(rest);
  }
  return std::nullopt;
}

}  // namespace tessera::io

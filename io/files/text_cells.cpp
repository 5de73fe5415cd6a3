#include "io/files/text_cells.hpp"

#include <algorithm>
#include <array>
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
  if (trim(line).starts_with('%')) return {};
  // Old Windows programs write an infinity as 1.#INF.
  const std::size_t mark = line.find('#');
  if (mark != nowhere && !starts_with_cell_error(line.substr(mark)) && (mark == 0 || line[mark - 1] != '.')) {
    line = line.substr(0, mark);
  }
  return line.find_first_not_of(" \t,;\"\x1a") == nowhere ? std::string_view() : line;
}

char separator_of(std::string_view row) {
  const auto has = [&](char separator) { return find_unquoted(trim(row), separator) != nowhere; };
  if (has(';')) return ';';
  const bool tabs_only_align = row.find(",\t") != nowhere || row.find("\t,") != nowhere;
  if (has(',') && (!has('\t') || tabs_only_align)) return ',';
  // Beside spaces a tab is one more blank. Alone, tabs come from a spreadsheet, and two are an empty cell.
  return has('\t') && !has(' ') ? '\t' : ' ';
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
  const std::size_t start = cell.find_first_not_of("+-.([");
  if (start != nowhere && cell[start] >= '0' && cell[start] <= '9') return true;
  const std::string word = lower_case(cell);
  return parse_number(cell) || starts_with_cell_error(cell) || word == "na" || word == "n/a" ||
         word == "null";
}

bool resembles_thousands(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t comma = cell.find(',');
  return comma <= 3 && cell.size() == comma + 4 && !cell.starts_with('0') &&
         cell.find_first_not_of("0123456789,") == nowhere;
}

}  // namespace tessera::io

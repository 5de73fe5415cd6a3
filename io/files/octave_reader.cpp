// The text that Octave's `save` writes by default. Only a single full matrix is laid out as a table there.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/files/number.hpp"
#include "io/files/reader.hpp"

namespace tessera::io {
namespace {

// The last word of each of its types. Any other `# type:` is a person's comment.
constexpr auto octave_kinds = std::to_array<std::string_view>(
    {"matrix", "scalar", "bool", "range", "string", "cell", "struct", "handle", "class", "lazy_index"});

}  // namespace

std::unique_ptr<Reader> open_octave(const Input& input) {
  Lines lines(input.stream, input.file);
  const auto refusal = [&](std::string_view what) {
    return lines.error(
        fmt::format("this is Octave's text format, with {}; write one matrix with "
                    "`A = full(A); save -ascii -double a.txt A`",
                    what));
  };
  bool has_variable = false;
  std::optional<Index> rows;
  while (const auto line = lines.next()) {
    if (has_variable && line->starts_with("# ndims: "))
      throw refusal("an array that is not laid out in rows");
    if (has_variable && line->starts_with("# rows: ")) rows = parse_natural(trim(line->substr(8)));
    if (!line->starts_with("# type: ")) continue;
    const std::string_view type = trim(line->substr(8));
    if (std::ranges::none_of(octave_kinds, [&](std::string_view kind) { return type.ends_with(kind); }))
      continue;
    if (has_variable) throw refusal("several variables");
    has_variable = true;
    Cells words;
    split_at_blanks(type, words);
    const auto is_plain = [](std::string_view word) {
      return word == "global" || word == "float" || word == "complex" || word == "matrix" || word == "scalar";
    };
    if (!std::ranges::all_of(words, is_plain)) throw refusal("a variable of the type " + excerpt(type));
  }
  if (!has_variable) return open_text(input);
  auto reader = open_text({input.stream, input.file, input.bytes, {.labels = Labels{}, .decimal = '.'}});
  if (rows && rows != reader->header().rows)
    throw lines.error(
        fmt::format("the header promises {} rows, and {} follow it", *rows, reader->header().rows));
  return reader;
}

}  // namespace tessera::io

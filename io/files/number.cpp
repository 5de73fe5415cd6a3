#include "io/files/number.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "io/files/lines.hpp"

namespace tessera::io {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::optional<double> take_real(std::string_view& text, bool& in_range) {
  if (!text.starts_with("+-")) take_prefix(text, "+");
  double value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status == std::errc::invalid_argument) return std::nullopt;
  if (status == std::errc::result_out_of_range) in_range = false;
  text = trim(text.substr(static_cast<std::size_t>(end - text.data())));
  return value;
}

bool is_imaginary_unit(std::string_view text) {
  return text == "i" || text == "j" || text == "I" || text == "J" || text == "im";
}

std::optional<Number> parse_c_spelling(std::string_view text) {
  const bool bracketed = text.starts_with('(') && text.ends_with(')');
  if (bracketed) text = trim(text.substr(1, text.size() - 2));
  bool in_range = true;
  const auto first = take_real(text, in_range);
  if (!first) return std::nullopt;
  // In a spreadsheet, (5) may mean −5.
  if (text.empty()) return bracketed ? std::nullopt : std::optional(Number{*first, false, in_range});
  if (is_imaginary_unit(text)) return Number{{0, *first}, true, in_range};

  const bool negative = take_prefix(text, "-");
  if (!negative && !take_prefix(text, "+")) return std::nullopt;
  text = trim(text);
  const auto second = take_real(text, in_range);
  if (!second || !is_imaginary_unit(text)) return std::nullopt;
  return Number{{*first, negative ? -*second : *second}, true, in_range};
}

std::string c_spelling(std::string_view text) {
  std::string plain(text);
  for (const std::string_view minus : typeset_minus_signs) {
    for (std::size_t at = 0; (at = plain.find(minus, at)) != std::string::npos;)
      plain.replace(at, minus.size(), 1, '-');
  }
  std::ranges::replace_if(plain, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  std::ranges::replace(plain, ',', '.');
  return plain;
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  if (const auto number = parse_c_spelling(text)) return number;
  return parse_c_spelling(c_spelling(text));
}

std::optional<Index> parse_natural(std::string_view text) {
  Index value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc{} || end != text.data() + text.size() || value < 0) return std::nullopt;
  return value;
}

}  // namespace tessera::io

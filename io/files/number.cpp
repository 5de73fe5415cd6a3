#include "io/files/number.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

#include "io/files/lines.hpp"

namespace tessera::io {
namespace {

// What typesetting and word processors put for a hyphen before a number.
constexpr auto typeset_minus_signs = std::to_array<std::string_view>({"\u2212", "\u2013"});

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::optional<Number> take_real(std::string_view& text) {
  if (!text.starts_with("+-")) take_prefix(text, "+");
  double value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status == std::errc::invalid_argument) return std::nullopt;
  std::string_view digits(text.data(), end);
  text = trim(text.substr(digits.size()));
  const bool in_range = status != std::errc::result_out_of_range;
  if (!in_range) value = std::strtod(std::string(digits).c_str(), nullptr);  // which tells 0 from infinity
  take_prefix(digits, "-");
  const bool integer = is_digits(digits);
  const bool rounded =
      integer && std::abs(value) >= 0x1p53 && !digits.ends_with(fmt::format("{:.0f}", std::abs(value)));
  return Number{value, false, in_range, integer, rounded};
}

bool is_imaginary_unit(std::string_view text) {
  return text == "i" || text == "j" || text == "I" || text == "J" || text == "im";
}

std::optional<Number> parse_c_spelling(std::string_view text) {
  const bool bracketed = text.starts_with('(') && text.ends_with(')');
  if (bracketed) text = trim(text.substr(1, text.size() - 2));
  const auto first = take_real(text);
  if (!first) return std::nullopt;
  // In a spreadsheet, (5) may mean −5.
  if (text.empty()) return bracketed ? std::nullopt : first;
  if (is_imaginary_unit(text)) return complex_from({.value = 0, .integer = true}, *first);

  const bool negative = take_prefix(text, "-");
  if (!negative && !take_prefix(text, "+")) return std::nullopt;
  text = trim(text);
  auto second = take_real(text);
  if (!second || !is_imaginary_unit(text)) return std::nullopt;
  if (negative) second->value = -second->value;
  return complex_from(*first, *second);
}

// Fortran drops the E of an exponent with three digits, as in 1.5-120.
bool lacks_exponent_letter(std::string_view text) {
  const std::size_t sign = text.size() - 4;
  return text.size() > 5 && text.find_last_of("+-") == sign && text[sign + 1] != '0' &&
         is_digits(text.substr(sign + 1)) && text.find('.') < sign && is_digits(text.substr(sign - 1, 1));
}

std::string c_spelling(std::string_view text) {
  std::string plain(text);
  if (lacks_exponent_letter(text)) plain.insert(plain.size() - 4, 1, 'e');
  for (const std::string_view minus : typeset_minus_signs) {
    for (std::size_t at = 0; (at = plain.find(minus, at)) != std::string::npos;)
      plain.replace(at, minus.size(), 1, '-');
  }
  std::ranges::replace_if(plain, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  std::ranges::replace(plain, ',', '.');
  return plain;
}

std::optional<Number> parse_single(std::string_view text) {
  if (const auto number = parse_c_spelling(text)) return number;
  return parse_c_spelling(c_spelling(text));
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  if (!is_pair(text)) return parse_single(text);
  const std::size_t comma = text.find(',');
  const auto real = parse_single(trim(text.substr(1, comma - 1)));
  const auto imaginary = parse_single(trim(text.substr(comma + 1, text.size() - comma - 2)));
  if (!real || !imaginary || real->complex || imaginary->complex) return std::nullopt;
  return complex_from(*real, *imaginary);
}

Number complex_from(const Number& real, const Number& imaginary) {
  return {{real.value.real(), imaginary.value.real()},
          true,
          real.in_range && imaginary.in_range,
          real.integer && imaginary.integer,
          real.rounded || imaginary.rounded};
}

bool is_pair(std::string_view text) {
  return text.starts_with('(') && text.ends_with(')') && std::ranges::count(text, ',') == 1 &&
         !is_imaginary_unit(text.substr(text.size() - 2, 1));
}

std::optional<Index> parse_natural(std::string_view text) {
  Index value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc{} || end != text.data() + text.size() || value < 0) return std::nullopt;
  return value;
}

std::string_view without_sign(std::string_view text) {
  if (take_prefix(text, "-") || take_prefix(text, "+")) return text;
  for (const std::string_view minus : typeset_minus_signs) {
    if (take_prefix(text, minus)) break;
  }
  return text;
}

}  // namespace tessera::io

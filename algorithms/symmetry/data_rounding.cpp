#include "algorithms/symmetry/data_rounding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <string>
#include <vector>

namespace tessera::detail {
namespace {

constexpr double single_epsilon = std::numeric_limits<float>::epsilon();

struct DecimalForm {
  int digits;  // significant ones
  int places;  // after the point; negative for a multiple of 10
};

// The shortest that gives this number in its precision.
DecimalForm decimal_form(double x, bool single) {
  const std::string text =
      single ? fmt::format("{}", std::abs(static_cast<float>(x))) : fmt::format("{}", std::abs(x));
  const std::size_t mark = text.find('e');
  std::string digits = text.substr(0, mark);
  int places = mark == std::string::npos ? 0 : -std::stoi(text.substr(mark + 1));
  if (const std::size_t point = digits.find('.'); point != std::string::npos)
    places += static_cast<int>(digits.erase(point, 1).size() - point);
  for (; digits.back() == '0'; digits.pop_back()) --places;
  return {static_cast<int>(digits.size() - digits.find_first_not_of('0')), places};
}

template <class Item, class Test>
bool holds_for_most(const std::vector<Item>& items, const Test& test) {
  return 2 * std::ranges::count_if(items, test) > std::ssize(items);
}

bool fits_single(double x) {
  return std::abs(x) <= double{std::numeric_limits<float>::max()} && double{static_cast<float>(x)} == x;
}

bool is_widened_single(const std::vector<double>& numbers) {
  const auto needs_many_bits = [](double x) {
    const double leading = std::ldexp(x, 16 - std::ilogb(x));
    return leading != std::trunc(leading);
  };
  return std::ranges::all_of(numbers, fits_single) && holds_for_most(numbers, needs_many_bits);
}

}  // namespace

Rounding rounding_of(std::span<const double> sample, double epsilon) {
  std::vector<double> numbers;
  std::ranges::copy_if(sample, std::back_inserter(numbers), [](double x) { return x != 0; });
  const bool single = epsilon >= single_epsilon || is_widened_single(numbers);
  Rounding rounding{.relative = roundings_allowed * (single ? single_epsilon : epsilon)};
  if (numbers.empty()) return rounding;

  std::vector<DecimalForm> forms;
  forms.reserve(numbers.size());
  for (const double x : numbers) forms.push_back(decimal_form(x, single));
  const int digits = std::ranges::max(forms, {}, &DecimalForm::digits).digits;
  const int places = std::ranges::max(forms, {}, &DecimalForm::places).places;
  if (digits < 3 || places == 0) return rounding;

  // Rounded numbers use their last digits, but for a chance 0. One long number among short ones is a typo.
  const bool fixed_digits = holds_for_most(forms, [&](DecimalForm x) { return x.digits >= digits - 1; });
  const bool fixed_places = holds_for_most(forms, [&](DecimalForm x) { return x.places >= places - 1; });
  if (fixed_digits) rounding.last_digit = std::pow(10.0, 1 - digits);
  if (fixed_places) rounding.last_place = std::pow(10.0, -places);
  // So few digits cannot show whether single precision computed them.
  if ((fixed_digits || fixed_places) && digits <= std::numeric_limits<float>::max_digits10)
    rounding.relative = roundings_allowed * single_epsilon;
  return rounding;
}

}  // namespace tessera::detail

#include "cli/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tessera::cli {

std::string scientific(double log_abs, int digits) {
  const long double log10 = log_abs / std::numbers::ln10_v<long double>;
  auto exponent = static_cast<Index>(std::floor(log10));
  // The exponent has used up some of the logarithm's 16 digits.
  const int decimals =
      std::clamp(15 - static_cast<int>(fmt::formatted_size("{}", std::abs(exponent))), 1, digits) - 1;
  auto mantissa = static_cast<double>(std::pow(10, log10 - std::floor(log10)));
  if (mantissa >= 10 - std::pow(10, -decimals) / 2) {
    mantissa = 1;
    ++exponent;
  }
  return fmt::format("{:.{}f}e{:+03}", mantissa, decimals, exponent);
}

void Report::say(std::string_view label, std::string_view text) {
  text_ += fmt::format("{:<15} {}\n", label, text);
}

void Report::estimate(std::string_view key, double value) {
  set(key, value);
  say(key, fmt::format("{:.2e}", value));
}

void Report::say_determinant(std::complex<double> sign, double log_abs, int digits) {
  if (sign == 0.0) {
    say("det", "0");
    return;
  }
  std::string factor = sign.real() < 0 ? "-" : "";
  if (sign.imag() != 0)
    factor = fmt::format("({:.{}f}{:+.{}f}i) * ", sign.real(), digits, sign.imag(), digits);
  say("det", factor + scientific(log_abs, digits));
  say("log |det|", fmt::format("{:.{}g}", log_abs, digits + 3));
}

std::string Report::json() const { return io::Json(json_).set("warnings", warnings_).dump() + '\n'; }

std::string Report::warning_lines() const {
  std::string lines;
  for (const std::string& warning : warnings_) lines += fmt::format("tessera: warning: {}\n", warning);
  return lines;
}

}  // namespace tessera::cli

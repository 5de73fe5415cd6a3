#include "io/files/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace tessera::io {
namespace {

// GCC 12 drops a conversion to float and back that it can vectorize, unless the floats are volatile.
std::complex<double> in_single(std::complex<double> value) {
  const volatile auto real = static_cast<float>(value.real());
  const volatile auto imaginary = static_cast<float>(value.imag());
  return {real, imaginary};
}

std::string_view why_unusable(const Number& number) {
  const std::complex<double> value = number.value;
  if (std::isnan(value.real()) || std::isnan(value.imag())) return "NaN";
  if (std::isfinite(value.real()) && std::isfinite(value.imag()))
    return "outside the range of single precision";
  return number.in_range ? "infinite" : "outside the range of double precision";
}

// A subnormal number passes while it keeps half of its digits.
bool underflows(const Number& number, std::complex<double> held) {
  if (!number.in_range && std::abs(number.value) < std::numeric_limits<double>::min()) return true;
  return held != number.value && std::norm(held) < 0x1p-252 &&
         std::abs(held - number.value) > 0x1p-12 * std::abs(number.value);
}

}  // namespace

Flaw flaw_of(const Number& number, bool single) {
  const std::complex<double> held = single ? in_single(number.value) : number.value;
  if (!std::isfinite(held.real()) || !std::isfinite(held.imag())) return Flaw::unusable;
  if (underflows(number, held)) return Flaw::underflows;
  return number.rounded || (number.integer && held != number.value) ? Flaw::rounded : Flaw::none;
}

const std::vector<FileEntry>& Reader::read(std::size_t count, const ReadRules& rules) {
  rules_ = rules;
  batch_.clear();
  while (batch_.size() < count && advance()) {
  }
  return batch_;
}

void Reader::emit(Index row, Index col, const Number& number) {
  if (rules_.triangle && (rules_.triangle == Triangle::lower ? row < col : row > col)) {
    batch_.push_back({row, col, 0});
    return;
  }
  const Flaw flaw = flaw_of(number, rules_.single);
  if (flaw == Flaw::unusable)
    throw error(fmt::format("the entry in row {}, column {} is {}", row + 1, col + 1, why_unusable(number)),
                row + 1);
  if (flaw == Flaw::rounded && !std::exchange(has_rounded_, true)) {
    warn(
        fmt::format("the integer in row {}, column {} was rounded, since {} precision has too few digits; "
                    "the result is that of the rounded numbers",
                    row + 1, col + 1, rules_.single ? "single" : "double"));
  }
  batch_.push_back({row, col, number.value, flaw == Flaw::underflows});
}

void Reader::set_header(const Header& header, std::optional<NpyEncoding> encoding) {
  // It needs no bytes, so no other check stops it, but a loop over its rows or columns would never end.
  constexpr Index longest_empty_side = Index{1} << 24;
  if (std::min(header.rows, header.cols) == 0 && std::max(header.rows, header.cols) > longest_empty_side) {
    throw error(
        fmt::format("a matrix without entries cannot be as long as {} x {}", header.rows, header.cols));
  }
  header_ = header;
  encoding_ = encoding;
}

void Reader::warn(std::string_view warning) { warnings_.push_back(fmt::format("{}: {}", file_, warning)); }

Error Reader::error(std::string_view cause, std::optional<Index> index) const {
  const auto at = line();
  return {ErrorKind::invalid_input,
          at ? fmt::format("{}, line {}: {}", file_, *at, cause) : fmt::format("{}: {}", file_, cause),
          index ? index : at};
}

}  // namespace tessera::io

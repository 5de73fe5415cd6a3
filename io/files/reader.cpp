#include "io/files/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tessera::io {
namespace {

bool fits_single(double part) {
  const auto rounded = static_cast<float>(part);
  return std::isfinite(rounded) && (rounded != 0 || part == 0);
}

// Why the value cannot be used, or nothing.
std::string_view fault_of(std::complex<double> value, bool in_range, bool single) {
  if (!in_range) return "outside the range of double precision";
  if (std::isnan(value.real()) || std::isnan(value.imag())) return "NaN";
  if (std::isinf(value.real()) || std::isinf(value.imag())) return "infinite";
  if (single && !(fits_single(value.real()) && fits_single(value.imag()))) {
    return "outside the range of single precision";
  }
  return {};
}

bool starts_with_npy_magic(std::istream& stream) {
  std::string start(npy_magic.size(), ' ');
  stream.seekg(0);
  stream.read(start.data(), std::ssize(start));
  return start == npy_magic;
}

// It counts even below a title: read as plain text, the entries would make another matrix.
bool has_market_banner(std::istream& stream, const std::string& file) {
  constexpr Index lines_to_search = 20;
  Lines lines(stream, file);
  for (auto line = lines.next(); line && lines.number() <= lines_to_search; line = lines.next()) {
    if (lower_case(line->substr(0, 80)).find("%matrixmarket") != std::string::npos) return true;
  }
  return false;
}

}  // namespace

const std::vector<FileEntry>& Reader::read(std::size_t count, const ReadRules& rules) {
  rules_ = rules;
  batch_.clear();
  while (batch_.size() < count && advance()) {
  }
  return batch_;
}

void Reader::emit(Index row, Index col, std::complex<double> value, bool in_range) {
  if (rules_.triangle && (rules_.triangle == Triangle::lower ? row < col : row > col)) {
    value = 0;
  } else if (const std::string_view fault = fault_of(value, in_range, rules_.single); !fault.empty()) {
    throw error(fmt::format("the entry in row {}, column {} is {}", row + 1, col + 1, fault), row + 1);
  }
  batch_.push_back({row, col, value});
}

void Reader::set_header(const Header& header) {
  // It needs no bytes, so no other check stops it, but a loop over its rows or columns would never end.
  constexpr Index longest_empty_side = Index{1} << 24;
  if (std::min(header.rows, header.cols) == 0 && std::max(header.rows, header.cols) > longest_empty_side) {
    throw error(
        fmt::format("a matrix without entries cannot be as long as {} x {}", header.rows, header.cols));
  }
  header_ = header;
}

void Reader::warn(std::string_view warning) { warnings_.push_back(fmt::format("{}: {}", file_, warning)); }

Error Reader::error(std::string_view cause, std::optional<Index> index) const {
  const auto at = line();
  return {ErrorKind::invalid_input,
          at ? fmt::format("{}, line {}: {}", file_, *at, cause) : fmt::format("{}: {}", file_, cause),
          index ? index : at};
}

std::unique_ptr<Reader> open_reader(std::istream& stream, const std::string& file) {
  const Index bytes = stream.seekg(0, std::ios::end).tellg();
  const std::string lower_name = lower_case(file);
  if (starts_with_npy_magic(stream) || lower_name.ends_with(".npy")) return open_npy(stream, file, bytes);
  if (has_market_banner(stream, file) || lower_name.ends_with(".mtx"))
    return open_market(stream, file, bytes);
  return open_text(stream, file);
}

}  // namespace tessera::io

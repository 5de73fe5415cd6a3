#include "io/files/underflow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tessera::io {
namespace {

// The least that the largest of the logarithms can be, when a slope through the middle is added to them.
double balanced_height(std::span<const double> logs, std::size_t middle) {
  constexpr double steepest = 4096;
  double low = -steepest;
  double high = steepest;
  double height = 0;
  for (int halving = 0; halving < 60; ++halving) {
    const double slope = (low + high) / 2;
    height = -HUGE_VAL;
    std::size_t top = middle;
    for (std::size_t k = 0; k < logs.size(); ++k) {
      const double scaled = logs[k] + slope * (static_cast<double>(k) - static_cast<double>(middle));
      if (scaled > height) top = k;
      height = std::max(height, scaled);
    }
    if (top == middle) break;
    (top > middle ? high : low) = slope;
  }
  return height;
}

}  // namespace

double smallest_normal(bool single) {
  return single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
}

Underflows::Underflows(std::string file, const Header& header, bool single)
    : file_(std::move(file)),
      single_(single),
      rows_(static_cast<std::size_t>(header.rows <= header.cols ? header.rows : 0)),
      cols_(static_cast<std::size_t>(header.cols <= header.rows ? header.cols : 0)) {}

void Underflows::note(std::span<const FileEntry> entries) {
  for (const FileEntry& entry : entries) {
    const double size = std::max(std::abs(entry.value.real()), std::abs(entry.value.imag()));
    const Position place{entry.row, entry.col};
    if (entry.underflows && !first_) first_ = place;
    for (const auto& [lines, index] : {std::pair{&rows_, entry.row}, {&cols_, entry.col}}) {
      if (lines->empty()) continue;
      Line& line = (*lines)[static_cast<std::size_t>(index)];
      line.largest = std::max(line.largest, size);
      if (entry.row == entry.col) line.diagonal = size;
      if (entry.underflows && !line.lost) line.lost = place;
    }
  }
}

std::optional<std::string> Underflows::settle() const {
  if (!first_) return std::nullopt;
  const std::vector<Line>& side = rows_.empty() ? cols_ : rows_;
  const double largest = std::ranges::max(side, {}, &Line::largest).largest;
  const auto weakest = [&](const std::vector<Line>& lines) {
    Line found{largest, 0, first_};
    for (const Line& line : lines) found = line.lost && line.largest < found.largest ? line : found;
    return found;
  };
  const Line row = weakest(rows_);
  const Line col = weakest(cols_);
  const auto [weaker, other] =
      std::minmax(row, col, [](const Line& x, const Line& y) { return x.largest < y.largest; });
  const auto leads = [](const Line& line) { return line.diagonal == line.largest; };
  const bool led = rows_.size() == cols_.size() && std::ranges::all_of(rows_, leads);
  // Scaling the rows divides an entry by its row's largest. Its column's largest is then at least this share.
  const double share = led || largest == 0 ? 1 : other.largest / largest;
  if ((led ? row : weaker).largest * share < smallest_normal(single_))
    throw underflow_error(file_, weaker.lost.value_or(*first_), single_);
  if (led) return std::nullopt;
  return fmt::format(
      "{}: entries such as that in row {}, column {} are too small for {} precision, and negligible beside "
      "the others; they count as 0",
      file_, first_->row + 1, first_->col + 1, single_ ? "single" : "double");
}

Error underflow_error(const std::string& file, Position place, bool single) {
  return {ErrorKind::invalid_input,
          fmt::format("{}: the entry in row {}, column {} is outside the range of {} precision, and not "
                      "negligible beside the others",
                      file, place.row + 1, place.col + 1, single ? "single" : "double"),
          place.row + 1};
}

bool underflows_are_negligible(std::span<const double> diagonals, std::size_t middle, bool single) {
  std::vector<double> logs(diagonals.size());
  std::ranges::transform(diagonals, logs.begin(), [](double size) { return std::log2(size); });
  const double height = balanced_height(logs, middle);
  // They are negligible if they would not lead even when 1/ε times as large.
  for (double& entry : logs) entry = std::max(entry, std::log2(smallest_normal(single)));
  return balanced_height(logs, middle) < height + 1;
}

}  // namespace tessera::io

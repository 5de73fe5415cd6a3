// What the commands that give values and vectors have in common.
#pragma once

#include <fmt/format.h>

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "cli/report.hpp"
#include "tessera/arithmetic.hpp"
#include "tessera/cluster.hpp"

namespace tessera::cli {

/// The items, or the first and last few of a long list.
inline std::string abridged(std::vector<std::string> items) {
  constexpr Index shown = 3;
  if (std::ssize(items) > 2 * shown + 1) {
    items.erase(items.begin() + shown + 1, items.end() - shown);
    items[shown] = "...";
  }
  return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ", "));
}

template <class R>
void report_spectrum(Report& report, std::string_view key, const std::vector<R>& values) {
  std::vector<std::string> items;
  items.reserve(values.size());
  for (const R value : values)
    items.push_back(fmt::format("{:.{}g}", value, std::numeric_limits<R>::digits10));
  report.set(key, values);
  report.say(key, abridged(std::move(items)));
}

inline void report_clusters(Report& report, const std::vector<Cluster>& clusters) {
  io::Json pairs = io::Json::array();
  std::vector<std::string> items;
  for (const auto [first, count] : clusters) {
    pairs.push(std::vector{first, count});
    items.push_back(fmt::format("{} to {}", first + 1, first + count));
  }
  report.set("clusters", pairs);
  if (!clusters.empty())
    report.say("clusters",
               fmt::format("values {}: only the span of their vectors is defined", abridged(items)));
}

/// A diag(values)
template <Scalar T>
Matrix<T> times_diagonal(const Matrix<T>& a, const std::vector<Real<T>>& values) {
  Matrix<T> product = a.block({}, a.rows(), std::ssize(values));
  scale_columns(std::vector<T>(values.begin(), values.end()), product);
  return product;
}

}  // namespace tessera::cli

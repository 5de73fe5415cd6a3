#include "algorithms/eigen/deflation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tessera::detail {
namespace {

std::vector<std::size_t> coupled_by_value(std::span<const double> d, std::span<const double> z,
                                          double tolerance, std::optional<std::size_t> missing) {
  const double length = missing ? 1 : std::sqrt(std::inner_product(z.begin(), z.end(), z.begin(), 0.0));
  std::vector<std::size_t> coupled;
  for (std::size_t i = 0; i < z.size(); ++i) {
    if (std::abs(z[i]) * length > tolerance || i == missing) coupled.push_back(i);
  }
  std::ranges::sort(coupled, {}, [&](std::size_t i) { return std::pair(d[i], i); });
  return coupled;
}

// Rotates the vector at `position` into the last group, if that leaves only a negligible entry beside the
// diagonal. The group starts at `first`.
bool join_last_group(Deflation& result, double d, double z, Index first, Index position, double tolerance,
                     bool stays_at_zero) {
  if (result.poles.empty()) return false;
  double& pole = result.poles.back();
  double& square = result.squares.back();
  const double weight = std::sqrt(square);
  const double joint_weight = std::sqrt(square + z * z);
  const double cosine = z / joint_weight;
  const double sine = weight / joint_weight;
  const double gap = d - pole;
  if ((stays_at_zero ? d : std::abs(gap * cosine * sine)) > tolerance) return false;

  result.rotated.push_back({first, position, cosine / weight, -sine});
  result.rotated_values.push_back(stays_at_zero ? d : pole + gap * sine * sine);
  if (!stays_at_zero) pole += gap * cosine * cosine;
  square += z * z;
  return true;
}

}  // namespace

Deflation deflate(std::span<const double> d, std::span<const double> z, double tolerance,
                  std::optional<std::size_t> missing) {
  Deflation result;
  result.members.resize(d.size());
  Index first = 0;
  Index position = 0;
  for (const std::size_t i : coupled_by_value(d, z, tolerance, missing)) {
    if (!join_last_group(result, d[i], z[i], first, position, tolerance, missing && first == 0)) {
      first = position;
      result.poles.push_back(i == missing ? 0 : d[i]);
      result.squares.push_back(z[i] * z[i]);
    }
    result.members[i] = {std::ssize(result.poles) - 1, position++};
  }
  return result;
}

}  // namespace tessera::detail
